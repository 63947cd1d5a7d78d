import { openSync, readdirSync, readFileSync } from 'node:fs';
import { unlessItFails } from '../helpers/unless-it-fails.ts';

/** Node keeps the descriptors below this, and an unbroken run above it, from its children. */
const FIRST_UNGUARDED = 16;
const CLOSE_ON_EXEC = 0o2000000;

type Stream = 'pipe' | 'inherit' | 'ignore';

let covers: (number | 'ignore')[] | undefined;

/**
 * A child's `stdio`, with /dev/null in place of each descriptor that fettle's caller left open. Otherwise a daemon would
 * keep the lock of a wrapper such as `flock 200`. On macOS, Node passes on none of them.
 */
export function withoutInherited<const Streams extends [Stream, Stream, Stream]>(...streams: Streams): Streams {
  covers ??= process.platform === 'linux' ? coversFor(inheritedDescriptors()) : [];
  return [...streams, ...covers] as unknown as Streams;
}

function coversFor(descriptors: readonly number[]): (number | 'ignore')[] {
  if (descriptors.length === 0) return [];
  const nothing = openSync('/dev/null', 'r');
  const all = Array.from({ length: Math.max(...descriptors) + 1 }, (_, number) => number);
  return all.slice(3).map((number) => (descriptors.includes(number) ? nothing : 'ignore'));
}

function inheritedDescriptors(): number[] {
  // A chroot may have no /proc.
  const open = unlessItFails(() => readdirSync('/proc/self/fdinfo'))?.map(Number) ?? [];
  const inherited = open.filter((number) => number >= FIRST_UNGUARDED && survivesExec(number));
  if (inherited.length === 0) return [];
  // A child copies its streams and each cover to numbers above the last, and fails to start if the limit forbids that.
  const highest = openFilesLimit() - inherited.length - 4;
  return inherited.filter((number) => number <= highest);
}

function openFilesLimit(): number {
  const limits = unlessItFails(() => readFileSync('/proc/self/limits', 'latin1'));
  return Number(/^Max open files +(\d+)/m.exec(limits ?? '')?.[1] ?? Number.POSITIVE_INFINITY);
}

function survivesExec(descriptor: number): boolean {
  // The listing's own descriptor is closed by now.
  const info = unlessItFails(() => readFileSync(`/proc/self/fdinfo/${descriptor}`, 'latin1'));
  const flags = /^flags:\s*(\d+)/m.exec(info ?? '')?.[1];
  return flags !== undefined && (Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
}
