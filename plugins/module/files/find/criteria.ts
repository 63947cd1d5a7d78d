import { decodeBytes, nameOf, type Platform, resolveMode, type TreeEntry, typeName } from 'fettle/internal';
import {
  compileRegex,
  fnmatch,
  interruptibly,
  ModuleFailure,
  type ReadOnlyHost,
  readFile,
  StepFailed,
  sh,
} from 'fettle/plugin';
import type { Args } from './options.ts';

const AGE_UNITS: Record<string, number> = { '': 1, s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
const SIZE_UNITS: Record<string, number> = { '': 1, b: 1, k: 2 ** 10, m: 2 ** 20, g: 2 ** 30, t: 2 ** 40 };

/** "5m" is at least that much, and "-5m" at most. */
function threshold(name: string, text: string | undefined, units: Record<string, number>): (amount: number) => boolean {
  if (text === undefined) return () => true;
  const [, digits, letter = '?'] = /^(-?\d+)([a-z]?)$/.exec(text.toLowerCase()) ?? [];
  const unit = units[letter];
  if (unit === undefined)
    throw new ModuleFailure(
      `failed to process ${name}`,
      { [name]: text },
      `use a whole number, and one of the units ${Object.keys(units).slice(1).join(', ')}`,
    );
  const limit = Number(digits) * unit;
  return (amount) => (limit >= 0 ? amount >= limit : amount <= -limit);
}

function nameTest({ patterns, excludes = [], use_regex, hidden }: Args): (name: string) => boolean {
  const matches = (name: string) => (pattern: string) =>
    use_regex ? compileRegex(pattern).match(name) !== undefined : fnmatch(name, pattern);
  return (name) =>
    (hidden || !name.startsWith('.')) &&
    (patterns.length === 0 || patterns.some(matches(name))) &&
    !excludes.some(matches(name));
}

function modeTest({ mode, exact_mode }: Args, { umask }: Platform): (bits: number) => boolean {
  if (mode === undefined || mode === '') return () => true;
  if (typeof mode !== 'string')
    throw new ModuleFailure(`argument 'mode' is not a string but ${typeName(mode)}`, {}, 'write it in quotes');
  const wanted = resolveMode(mode, { mode: 0, isDirectory: false, umask });
  return (bits) => (exact_mode ? bits === wanted : (bits & wanted) !== 0);
}

/** All the criteria but `contains`. `now` is by the host's clock. */
export function entryTest(args: Args, platform: Platform): (entry: TreeEntry, now: number) => boolean {
  const hasName = nameTest(args);
  const hasAge = threshold('age', args.age, AGE_UNITS);
  const hasSize = threshold('size', args.size, SIZE_UNITS);
  const hasMode = modeTest(args, platform);
  return ({ name, status }, now) =>
    (args.file_type === 'any' || args.file_type === status.type) &&
    hasName(nameOf(name)) &&
    hasAge(now - status[args.age_stamp]) &&
    (status.type !== 'file' || hasSize(status.size)) &&
    hasMode(status.mode);
}

/** Larger files are streamed. */
const LARGEST_AT_ONCE = 256 * 1024;
/** What one match is tried on is held as a string. */
const LONGEST_TEXT = 256 * 1024 * 1024;

/** Python's patterns run on the controller, so the text travels. A file that cannot be read does not match. */
export async function containsPattern(
  host: ReadOnlyHost,
  { path, status }: TreeEntry,
  pattern: string,
  args: Args,
  signal: AbortSignal,
): Promise<boolean> {
  const regex = compileRegex(pattern);
  const matches = (bytes: Buffer) => {
    const text = decodeBytes(bytes, args.encoding).replace(/\r\n?/g, '\n');
    if (args.read_whole_file) return interruptibly(signal, () => regex.test(text));
    return text !== '' && interruptibly(signal, () => text.split(/(?<=\n)/).some((line) => regex.match(line)));
  };
  if (status.size <= LARGEST_AT_ONCE) {
    const { content } = await readFile(host, path, { content: LONGEST_TEXT });
    return content !== undefined && matches(content);
  }
  const canSplit = !args.read_whole_file && !/utf.?16/i.test(args.encoding ?? '');
  try {
    for await (const piece of wholeLines(host.stream(sh`exec cat <${path}`), canSplit, path))
      if (await matches(piece)) return true;
  } catch (error) {
    if (!(error instanceof StepFailed)) throw error;
  }
  return false;
}

async function* wholeLines(chunks: AsyncIterable<Buffer>, canSplit: boolean, path: string): AsyncGenerator<Buffer> {
  let held: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    const end = canSplit ? chunk.lastIndexOf('\n') + 1 : 0;
    if (end > 0) {
      yield Buffer.concat([...held, chunk.subarray(0, end)]);
      [held, size] = [[], 0];
    }
    held.push(chunk.subarray(end));
    size += chunk.length - end;
    if (size > LONGEST_TEXT) throw new ModuleFailure(`cannot search more than 256 MB of ${path} at once`);
  }
  yield Buffer.concat(held);
}
