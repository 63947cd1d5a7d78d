import { resolve } from 'node:path';
import { FettleError } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import { plural } from '../diagnostics/wording.ts';
import { readWhole } from '../machine/file-system.ts';
import { fnmatch, hasWildcard } from '../values/fnmatch.ts';
import { compileRegex } from '../values/regex/index.ts';
import { parseAddress } from './address.ts';
import type { InventoryHost } from './host.ts';
import type { Inventory } from './inventory.ts';

export type HostPattern = string | readonly string[];

const MOST_HOSTS_TO_SUGGEST = 1000;
const SUBSCRIPT = /^(?!~)(.+)\[(?:(-?\d+)|(\d+)[:-](\d*))\]$/;

/** The hosts that a pattern names, in Ansible's order. With a limit from `parseLimit`, only those that it names too. */
export function selectHosts(inventory: Inventory, pattern: HostPattern, limit?: readonly string[]): InventoryHost[] {
  const hosts = [...evaluate(inventory, splitPattern(pattern))];
  if (!limit) return hosts;
  const allowed = evaluate(inventory, limit);
  return hosts.filter((host) => allowed.has(host));
}

/** The terms of a `--limit`, with each `@file` replaced by the file's lines. */
export function parseLimit(limit: HostPattern, cwd: string): string[] {
  return splitPattern(limit).flatMap((term) => (term.startsWith('@') ? readTerms(resolve(cwd, term.slice(1))) : term));
}

/** Colons separate terms only where there is no comma, and never inside an address or brackets. */
function splitPattern(pattern: HostPattern): string[] {
  if (typeof pattern !== 'string') return pattern.flatMap(splitPattern);
  if (pattern.includes(',')) return tidy(pattern.split(','));
  if (/[\s:]/.test(pattern) && !parseAddress(pattern)) return pattern.match(/(?:[^\s:[\]]|\[[^\]]*\])+/g) ?? [];
  return tidy([pattern]);
}

const tidy = (terms: string[]) => terms.map((term) => term.trim()).filter(Boolean);

function readTerms(path: string): string[] {
  return tidy(
    readWhole(path)
      .toString()
      .split(/[\r\n]/),
  );
}

/** Unions come first, then intersections, then exclusions, whatever order they are written in. */
function evaluate(inventory: Inventory, terms: readonly string[]): Set<InventoryHost> {
  const unions = terms.filter((term) => !/^[&!]/.test(term));
  const selected = new Set<InventoryHost>();
  for (const term of unions.length === 0 && terms.length > 0 ? ['all'] : unions) {
    const named = inventory.hosts.get(term);
    for (const host of named ? [named] : matchTerm(inventory, term)) selected.add(host);
  }
  for (const term of terms.filter((term) => term.startsWith('&'))) {
    const kept = new Set(matchTerm(inventory, term.slice(1)));
    for (const host of selected) if (!kept.has(host)) selected.delete(host);
  }
  for (const term of terms.filter((term) => term.startsWith('!'))) {
    for (const host of matchTerm(inventory, term.slice(1))) selected.delete(host);
  }
  return selected;
}

function matchTerm(inventory: Inventory, term: string): InventoryHost[] {
  const [, name = term, index, first, last] = SUBSCRIPT.exec(term) ?? [];
  const hosts = matchName(inventory, name);
  // Ansible quirk: a slice that ends at 0 means just its first host.
  const single = index ?? (last === '0' ? first : undefined);
  if (hosts.length === 0 || (index ?? first) === undefined) return hosts;
  if (single === undefined) return hosts.slice(Number(first), last ? Number(last) + 1 : undefined);
  const host = hosts.at(Number(single));
  if (host) return [host];
  const summary = `there is no ${term}, because ${name} has only ${plural(hosts.length, 'host')}`;
  throw new FettleError({ code: 'pattern-subscript', summary });
}

function matchName(inventory: Inventory, pattern: string): InventoryHost[] {
  const groups = matching(inventory.groups, pattern);
  const hosts = groups.flatMap((group) => [...group.allHosts()]);
  const mayNameHosts = groups.length === 0 || /^~|[.?*[]/.test(pattern);
  const found = mayNameHosts ? hosts.concat(matching(inventory.hosts, pattern)) : hosts;
  if (found.length > 0) return found;
  const localhost = inventory.host(pattern);
  if (!localhost && groups.length === 0) reportMismatch(inventory, pattern);
  return localhost ? [localhost] : [];
}

function matching<Entry extends { name: string }>(entries: ReadonlyMap<string, Entry>, pattern: string): Entry[] {
  if (pattern.startsWith('~')) {
    const regex = compileRegex(pattern.slice(1));
    return [...entries.values()].filter(({ name }) => regex.match(name));
  }
  if (hasWildcard(pattern)) return [...entries.values()].filter(({ name }) => fnmatch(name, pattern));
  const entry = entries.get(pattern);
  return entry ? [entry] : [];
}

function reportMismatch({ settings, report, groups, hosts }: Inventory, pattern: string): void {
  if (settings.hostPatternMismatch === 'ignore') return;
  const problem = {
    code: 'pattern-mismatch',
    summary: `the host pattern "${pattern}" matches no host or group`,
    hint: didYouMean(pattern, hosts.size > MOST_HOSTS_TO_SUGGEST ? groups.keys() : [...groups.keys(), ...hosts.keys()]),
  };
  if (settings.hostPatternMismatch === 'error') throw new FettleError(problem);
  report({ ...problem, severity: 'warning' });
}
