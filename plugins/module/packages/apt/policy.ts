import { linesOf, notUnderstood } from 'fettle/internal';
import { fnmatch, ModuleFailure, type Script, sh, type TaskContext } from 'fettle/plugin';
import { isGlob } from '../shared/names.ts';
import { queryAptCache } from './apt-cache.ts';
import type { Spec } from './spec.ts';

/** What apt could install of one package. A virtual package has no versions. */
export interface Policy {
  candidate?: string;
  /** Newest first, without those that a negative pin forbids. */
  readonly versions: string[];
}

export type AskApt = (script: Script) => Promise<string>;

export async function readPolicies(ask: AskApt, names: readonly string[], release?: string) {
  const target = release ? ['-t', release] : [];
  return parsePolicies(await ask(sh`exec apt-cache ${target} policy -- ${names}`));
}

function parsePolicies(text: string): Map<string, Policy> {
  const policies = new Map<string, Policy>();
  let policy: Policy = { versions: [] };
  for (const line of linesOf(text)) {
    const name = /^(\S+):$/.exec(line)?.[1];
    const candidate = /^ {2}Candidate: ([^(]\S*)/.exec(line)?.[1];
    const version = /^ (?:\*\*\*| {3}) (\S+) \d+(?: \(phased \d+%\))?$/.exec(line)?.[1];
    if (name) {
      policy = { versions: [] };
      policies.set(name, policy);
    }
    if (candidate) policy.candidate = candidate;
    if (version) policy.versions.push(version);
  }
  // Without its candidate, an installed package would pass for the newest.
  if (policies.size > (text.match(/^ {2}Candidate: /gm)?.length ?? 0)) throw notUnderstood('apt-cache', text);
  return policies;
}

/** Replaces each name with wildcards by the names that apt knows. */
export async function expandWildcards(specs: readonly Spec[], context: TaskContext): Promise<readonly Spec[]> {
  if (!specs.some(({ name }) => isGlob(name))) return specs;
  const known = linesOf(await queryAptCache(sh`apt-cache pkgnames`, context)).sort();
  return specs.flatMap((spec) => {
    if (!isGlob(spec.name)) return [spec];
    const [pattern = '', ...architecture] = spec.name.split(':');
    const names = known.filter((name) => fnmatch(name, pattern)).map((name) => [name, ...architecture].join(':'));
    if (names.length === 0) throw new ModuleFailure(`No package(s) matching '${spec.name}' available`);
    return names.map((name) => ({ ...spec, name, text: name + spec.text.slice(spec.name.length) }));
  });
}
