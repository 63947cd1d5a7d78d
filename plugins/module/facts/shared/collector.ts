import type { Needs, Plain, Survey } from 'fettle/internal';
import type { Platform } from 'fettle/plugin';

/** By name, without the `ansible_` prefix. */
export type Facts = Record<string, Plain | undefined>;

export interface Request {
  readonly factPath: string;
  readonly timeout: number;
  /** The Pythons to look for, best first. */
  readonly interpreters: readonly string[];
}

export interface Scene {
  readonly platform: Platform;
  /** What earlier collectors found. */
  readonly known: Readonly<Facts>;
  warn(message: string): void;
}

/** One group of facts: what to ask the host, and how to read the answer on the controller. */
export interface Collector {
  readonly needs: Needs | ((request: Request) => Needs);
  parse(survey: Survey, scene: Scene): Facts;
}

/** `NAME=value` lines as in os-release, without the quotes. */
export function assignments(text = ''): Map<string, string> {
  const lines = text.matchAll(/^[ \t]*(\w+)=(["']?)(.*?)\2[ \t\r]*$/gm);
  return new Map(Array.from(lines, ([, name = '', , value = '']) => [name, value.replace(/\\(["$`\\])/g, '$1')]));
}

/** `name: value` lines, in order. */
export function labelled(text = ''): [string, string][] {
  return Array.from(text.matchAll(/^([^:\n]+):(.*)$/gm), ([, name = '', value = '']) => [name.trim(), value.trim()]);
}

export const words = (text = ''): string[] => text.split(/\s+/).filter(Boolean);
export const lastPart = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
