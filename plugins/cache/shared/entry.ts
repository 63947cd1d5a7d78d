import type { Report } from 'fettle/internal';
import { type Dict, dumpJson, FettleError, isDict, isList, parseJson, type Value } from 'fettle/plugin';

// Entries have the names and the form that Ansible gives them, so that both tools can share a cache.

const PAYLOAD = '__payload__';
const TYPE = '__ansible_type';

export const entryName = (host: string): string => `s1_${host}`;

/** Type marks are dropped: with them, a host could have Ansible take its facts for trusted templates. */
export function toEntry(facts: Dict): Dict {
  const json = dumpJson(facts, { lenient: true });
  return new Map([[PAYLOAD, json.includes(TYPE) ? dumpJson(unmarked(facts), { lenient: true }) : json]]);
}

/** Reads the hosts' entries. A damaged one is reported and counts as missing, so its facts are gathered again. */
export function readEntries(
  hosts: readonly string[],
  read: (host: string, index: number) => Value | undefined,
  report: Report,
): Map<string, Dict> {
  const found = new Map<string, Dict>();
  for (const [index, host] of hosts.entries()) {
    try {
      const entry = read(host, index);
      if (entry !== undefined) found.set(host, factsOf(entry));
    } catch (error) {
      if (!(error instanceof FettleError)) throw error;
      const summary = `ignoring the cached facts of ${host}, which are damaged: ${error.message}`;
      report({ severity: 'warning', code: 'cache-damaged', summary, hint: '--flush-cache removes them' });
    }
  }
  return found;
}

function factsOf(entry: Value): Dict {
  const payload = isDict(entry) ? entry.get(PAYLOAD) : undefined;
  const facts = typeof payload === 'string' ? parseJson(payload) : null;
  if (isDict(facts)) return String(payload).includes(TYPE) ? unmarked(facts) : facts;
  throw new FettleError({ code: 'cache-damaged', summary: 'the entry holds no dict of facts' });
}

function unmarked(value: Dict): Dict;
function unmarked(value: Value): Value;
function unmarked(value: Value): Value {
  if (isList(value)) return value.map((item) => unmarked(item));
  if (!isDict(value)) return value;
  const inner = value.has(TYPE) ? (value.get('value') ?? value.get('iso8601')) : undefined;
  if (inner !== undefined) return unmarked(inner);
  return new Map([...value].filter(([key]) => key !== TYPE).map(([key, item]) => [key, unmarked(item)]));
}
