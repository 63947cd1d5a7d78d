import type { Range } from '../../secrets/password-names.ts';
import { isDict, type Value } from '../../values/value.ts';

/** It differs from the usual mask, so that the diff still shows the line as changed. */
const OLD_MASK = '********(old)';

/** Gives the ranges of the known secrets in a text. */
type Find = (text: string) => readonly Range[];

/** The old side of a diff, without whatever stood where the new side has a secret. */
export function withoutOldSecrets(before: Value, after: Value, find: Find): Value {
  if (typeof before === 'string' && typeof after === 'string') return inText(before, after, find);
  if (!isDict(before) || !isDict(after)) return before;
  return new Map(Array.from(before, ([key, old]) => [key, withoutOldSecrets(old, after.get(key) ?? null, find)]));
}

/** A removed line is hidden from where an added one that starts alike has its first secret. */
function inText(before: string, after: string, find: Find): string {
  const oldLines = before.split('\n');
  const [old, current] = [new Set(oldLines), new Set(after.split('\n'))];
  const leads = new Set<string>();
  for (const line of current) {
    const [secret] = old.has(line) ? [] : find(line);
    if (secret) leads.add(bare(line.slice(0, secret[0])));
  }
  const lengths = [...new Set(Array.from(leads, (lead) => lead.length))].sort((a, b) => b - a);
  const hide = (line: string) => {
    const text = bare(line);
    const length = lengths.find((length) => length < text.length && leads.has(text.slice(0, length)));
    return length === undefined ? line : line.slice(0, [...line.matchAll(SIGNIFICANT)][length]?.index) + OLD_MASK;
  };
  return oldLines.map((line) => (current.has(line) ? line : hide(line))).join('\n');
}

/** Spacing and quotes often change along with a value, so lines are compared without them. */
const SIGNIFICANT = /[^\s"']/g;

const bare = (text: string) => text.match(SIGNIFICANT)?.join('') ?? '';
