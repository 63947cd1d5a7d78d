import { fnmatch, ModuleFailure } from 'fettle/plugin';
import { compareDebVersions } from './version.ts';

/** One entry of apt's `name`: `foo`, `foo:i386`, `foo=1.*`, `foo>=1.5` or `foo/backports`. */
export interface Spec {
  readonly text: string;
  /** With its architecture, if it has one. */
  readonly name: string;
  readonly operator?: string;
  readonly version?: string;
  readonly release?: string;
}

export function parseSpec(text: string): Spec {
  const [, name, operator, version, release] = /^([^=/>]+)(?:(>?=)([^=]+)|\/(.+))?$/.exec(text) ?? [];
  if (!name) throw new ModuleFailure(`invalid package spec: ${text}`, {}, 'write name, name=version or name>=version');
  return { text, name, operator, version, release };
}

export function allowsVersion({ operator, version: wanted }: Spec, version: string): boolean {
  if (wanted === undefined) return true;
  return operator === '>=' ? compareDebVersions(version, wanted) >= 0 : fnmatch(version, wanted);
}

export const withoutArchitecture = (name: string): string => name.replace(/:.*/, '');
