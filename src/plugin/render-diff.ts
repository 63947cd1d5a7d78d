import { dumpJson } from '../formats/json/dump.ts';
import { linesWithEnds } from '../text/lines.ts';
import { matchingRuns } from '../text/matching-lines.ts';
import { type Dict, isDict } from '../values/value.ts';
import type { Styled, Tone } from './callback.ts';
import type { Diff } from './events.ts';

/** How a side that is a dict becomes text. */
interface DiffFormat {
  document(value: Dict): string;
}

export const jsonDocument = (value: Dict): string =>
  `${dumpJson(value, { indent: 4, sortKeys: true, lenient: true })}\n`;

const TONES: Readonly<Record<string, Tone>> = { '+': 'diffAdd', '-': 'diffRemove', '@': 'diffLines' };

/** Unified diffs, each followed by a blank line. Empty when nothing differs. */
export function renderDiffs(diffs: readonly Diff[], format: DiffFormat, context: number): Styled[] {
  return diffs.flatMap((diff) => {
    const lines = unified(diff, format, context).map((line) => ({ text: `${line}\n`, tone: TONES[line.charAt(0)] }));
    return [
      ...lines,
      ...(lines.length > 0 ? [{ text: '\n' }] : []),
      ...(diff.prepared ? [{ text: diff.prepared }] : []),
    ];
  });
}

function unified({ before, after, beforeHeader, afterHeader }: Diff, format: DiffFormat, context: number): string[] {
  const asText = (side: string | Dict = '') => (isDict(side) ? format.document(side) : side);
  const [old, current] = [asText(before), asText(after)];
  if (old === current) return [];
  const [oldLines, currentLines] = [linesWithEnds(old), linesWithEnds(current)];
  return [
    beforeHeader ? `--- before: ${beforeHeader}` : '--- before',
    afterHeader ? `+++ after: ${afterHeader}` : '+++ after',
    ...hunksOf(oldLines, currentLines, context).flatMap((hunk) => hunkLines(hunk, oldLines, currentLines, context)),
  ];
}

type Range = readonly [start: number, end: number];

/** Old lines that give way to current ones. */
interface Change {
  readonly old: Range;
  readonly current: Range;
}

type Hunk = [Change, ...Change[]];

/** Changes whose context would touch share a hunk. */
function hunksOf(old: readonly string[], current: readonly string[], context: number): Hunk[] {
  const hunks: Hunk[] = [];
  let [oldStart, currentStart, lastEnd] = [0, 0, 0];
  for (const run of matchingRuns(old, current)) {
    if (run.old > oldStart || run.current > currentStart) {
      const change: Change = { old: [oldStart, run.old], current: [currentStart, run.current] };
      const open = oldStart - lastEnd <= 2 * context ? hunks.at(-1) : undefined;
      if (open) open.push(change);
      else hunks.push([change]);
      lastEnd = run.old;
    }
    [oldStart, currentStart] = [run.old + run.length, run.current + run.length];
  }
  return hunks;
}

function hunkLines(hunk: Hunk, old: readonly string[], current: readonly string[], context: number): string[] {
  const [first, last = first] = [hunk[0], hunk.at(-1)];
  const [above, below] = [Math.min(context, first.old[0]), Math.min(context, old.length - last.old[1])];
  const extent = (side: keyof Change) => describeRange([first[side][0] - above, last[side][1] + below]);
  return [
    `@@ -${extent('old')} +${extent('current')} @@`,
    ...hunk.flatMap((change, index) => [
      ...marked(' ', old, [hunk[index - 1]?.old[1] ?? first.old[0] - above, change.old[0]]),
      ...marked('-', old, change.old),
      ...marked('+', current, change.current),
    ]),
    ...marked(' ', old, [last.old[1], last.old[1] + below]),
  ];
}

function marked(sign: string, lines: readonly string[], range: Range): string[] {
  return lines
    .slice(...range)
    .flatMap((line) =>
      line.endsWith('\n') ? sign + line.slice(0, -1) : [sign + line, '\\ No newline at end of file'],
    );
}

function describeRange([start, end]: Range): string {
  return end - start === 1 ? `${end}` : `${end === start ? start : start + 1},${end - start}`;
}
