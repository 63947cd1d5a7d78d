import { type StructuredPatchHunk, structuredPatch } from 'diff';
import { type Dict, type Diff, isDict, type Styled, type Tone } from 'fettle/plugin';
import type { ResultFormat } from './format.ts';

/** Comparing costs the square of the number of edits. Past this many, the text is shown as replaced whole. */
const MOST_EDITS = 2000;

const TONES: Readonly<Record<string, Tone>> = { '+': 'diffAdd', '-': 'diffRemove', '@': 'diffLines' };

/** Unified diffs, each followed by a blank line. Empty when nothing differs. */
export function renderDiffs(diffs: readonly Diff[], format: ResultFormat, context: number): Styled[] {
  return diffs.flatMap((diff) => {
    const lines = unified(diff, format, context).map((line) => ({ text: `${line}\n`, tone: TONES[line.charAt(0)] }));
    return [
      ...lines,
      ...(lines.length > 0 ? [{ text: '\n' }] : []),
      ...(diff.prepared ? [{ text: diff.prepared }] : []),
    ];
  });
}

function unified({ before, after, beforeHeader, afterHeader }: Diff, format: ResultFormat, context: number): string[] {
  const asText = (side: string | Dict = '') => (isDict(side) ? format.document(side) : side);
  const [old, current] = [asText(before), asText(after)];
  if (old === current) return [];
  const patch = structuredPatch('', '', old, current, '', '', { context, maxEditLength: MOST_EDITS });
  return [
    beforeHeader ? `--- before: ${beforeHeader}` : '--- before',
    afterHeader ? `+++ after: ${afterHeader}` : '+++ after',
    ...(patch?.hunks ?? [wholeReplacement(old, current)]).flatMap((hunk) => [
      `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
      ...hunk.lines,
    ]),
  ];
}

function range(start: number, count: number): string {
  return count === 1 ? `${start}` : `${count === 0 ? start - 1 : start},${count}`;
}

function wholeReplacement(old: string, current: string): StructuredPatchHunk {
  const marked = (sign: string, text: string) =>
    (text ? text.replace(/\n$/, '').split('\n') : []).map((line) => sign + line);
  const [removed, added] = [marked('-', old), marked('+', current)];
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines: [...removed, ...added] };
}
