// A plan shows arguments, and has more readers than a run's output. So it also masks what only looks like a secret.
import { MASK, Masker } from '../../events/masking/masker.ts';
import { merged, replaceRanges } from '../../events/masking/ranges.ts';
import type { Styled } from '../../plugin/callback.ts';
import type { Diff } from '../../plugin/events.ts';
import { isPasswordName, type Range, writtenPasswords } from '../../secrets/password-names.ts';
import { type Secrets, SHORTEST_SECRET } from '../../secrets/secrets.ts';
import { LazyDict } from '../../values/lazy-dict.ts';
import { str } from '../../values/repr.ts';
import { type Dict, isDict, isList, type Value } from '../../values/value.ts';
import type { Job } from '../task/job.ts';
import type { TaskOutcome } from '../task/outcome.ts';

const PRIVATE_KEY = /(?<=-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----).+?(?=-----END|$)/gs;
const CREDENTIALS = /(?<=authorization\\?["']?[:= ]{1,3}\\?["']?(?:bearer|basic|token) )[^\s"'\\]+/gi;

function secretRanges(text: string): Range[] {
  const matches = [PRIVATE_KEY, CREDENTIALS].flatMap((pattern) => [...text.matchAll(pattern)]);
  const found = matches.map(({ 0: match, index }): Range => [index, index + match.trimEnd().length]);
  return merged([...writtenPasswords(text), ...found.filter(([start, end]) => start < end)]);
}

export function masked(text: string, secrets: Secrets): string {
  const known = Masker.of(secrets).text(text);
  return replaceRanges(known, secretRanges(known), () => MASK);
}

/** Only the whole file tells that a line is part of a private key, or stands under `password: |`. */
export function withoutSecretLines(lines: readonly Styled[], diffs: readonly Diff[]): Styled[] {
  const sides = diffs.flatMap(({ before, after }) => [before, after]).filter((side) => typeof side === 'string');
  const parts = sides.flatMap((side) => secretRanges(side).flatMap((range) => side.slice(...range).split('\n')));
  const hidden = new Set(parts.flatMap((part) => part.trim() || []));
  return lines.map((line) =>
    hidden.has(line.text.slice(1).trim()) ? { ...line, text: `${line.text.charAt(0)}${MASK}\n` } : line,
  );
}

/** `PWD` holds one, and so may `private_key`. */
const IS_PATH = /^\/(?:[a-z]+|[\w.-]+\/[\w./-]*)?$/;

const searched = new WeakMap<Secrets, WeakSet<object>>();

export function learnPasswords(name: Value, value: Value, secrets: Secrets): void {
  if (!isList(value) && !isDict(value)) {
    if (isPasswordName(name) && !IS_PATH.test(str(value))) secrets.add(value);
    return;
  }
  const seen = searched.get(secrets) ?? new WeakSet();
  if (value instanceof LazyDict || seen.has(value)) return;
  searched.set(secrets, seen.add(value));
  for (const [key, item] of value.entries()) learnPasswords(isList(value) ? name : key, item, secrets);
}

/** What a `no_log` task sets or fetches would show in the arguments and diffs of the tasks that use it. */
export function learnHiddenResult({ info, services }: Job, outcome: TaskOutcome): void {
  if (!outcome.noLog) return;
  const assigned = info.gives === 'variables' ? outcome.assignments.map(({ values }) => values) : [];
  const values = new Set<Value>([...assigned, ...fetchedIn(outcome.result)]);
  for (const value of values) {
    if (value instanceof LazyDict) continue;
    if (isList(value) || isDict(value)) for (const item of value.values()) values.add(item);
    else if (typeof value === 'string' && value.trim().length >= SHORTEST_SECRET && !IS_PATH.test(value))
      services.project.secrets.add(value.trim());
  }
}

/** The fields in which modules give what they have read, as against what they were asked. */
const FETCHED = ['stdout', 'stdout_lines', 'content', 'json', 'data', 'value', 'secret'];

function fetchedIn(result: Dict): Value[] {
  const [content, items] = [result.get('content'), result.get('results')];
  const isEncoded = typeof content === 'string' && result.get('encoding') === 'base64';
  return [
    ...FETCHED.map((field) => result.get(field) ?? null),
    isEncoded ? Buffer.from(content, 'base64').toString() : null,
    ...(isList(items) ? items.filter(isDict).flatMap(fetchedIn) : []),
  ];
}
