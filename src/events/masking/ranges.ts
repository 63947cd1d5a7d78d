import type { Range } from '../../secrets/password-names.ts';

/** Adds a range that starts no earlier than the last one does. Ranges that overlap become one. */
export function extend(ranges: Range[], start: number, end: number): void {
  const last = ranges.at(-1);
  if (last && start < last[1]) ranges[ranges.length - 1] = [last[0], Math.max(last[1], end)];
  else ranges.push([start, end]);
}

/** In order, and without overlaps. */
export function merged(ranges: readonly Range[]): Range[] {
  const result: Range[] = [];
  for (const [start, end] of ranges.toSorted((a, b) => a[0] - b[0])) extend(result, start, end);
  return result;
}

/** Those of the first ranges that lie inside none of the second. Both are in order. */
export function notWithin(ranges: readonly Range[], others: readonly Range[]): Range[] {
  let next = 0;
  return ranges.filter(([start, end]) => {
    while ((others[next]?.[1] ?? end) < end) next++;
    return (others[next]?.[0] ?? Infinity) > start;
  });
}

export function replaceRanges(text: string, ranges: readonly Range[], replace: (part: string) => string): string {
  let result = '';
  let copied = 0;
  for (const [start, end] of ranges) {
    result += text.slice(copied, start) + replace(text.slice(start, end));
    copied = end;
  }
  return copied === 0 ? text : result + text.slice(copied);
}
