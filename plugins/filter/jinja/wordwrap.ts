import { sliceText, splitLines, strip, textLength } from 'fettle/internal';
import { defineFilter, expectInt, expectString, isTruthy, optional, valueError } from 'fettle/plugin';

interface Wrapping {
  readonly width: number;
  readonly break_long_words: boolean;
  readonly break_on_hyphens: boolean;
}

const LETTER = '[\\p{L}_]';
const WORDLIKE = '[\\p{L}\\p{N}_]';
const BEFORE_DASH = `[\\p{L}\\p{N}_!"'&.,?]`;

/** Where a word may break: after a hyphen with two letters on each side, and around a dash of two or more hyphens. */
const INSIDE_WORD = new RegExp(
  [
    `(?<=${LETTER}{2}-|${LETTER}-${LETTER}-)(?=${LETTER}-?${LETTER})`,
    `(?<=${BEFORE_DASH})(?=-{2,}${WORDLIKE})`,
    `(?=${WORDLIKE})(?<=${BEFORE_DASH}-{2,})`,
  ].join('|'),
  'u',
);

const isSpace = (chunk: string | undefined) => chunk !== undefined && strip(chunk) === '';

/** The start of a word that is too long for any line: up to its last hyphen that fits, or else as much as fits. */
function headOf(word: string, room: number, { break_on_hyphens }: Wrapping): string {
  const head = sliceText(word.slice(0, 2 * room), 0, room);
  const hyphen = break_on_hyphens ? head.lastIndexOf('-') : -1;
  return hyphen > 0 && /[^-]/.test(head.slice(0, hyphen)) ? head.slice(0, hyphen + 1) : head;
}

/** Takes one line's chunks from the end of `waiting`. */
function takeLine(waiting: string[], wrapping: Wrapping): string[] {
  const line: string[] = [];
  let room = wrapping.width;
  for (let chunk = waiting.pop(); chunk !== undefined; chunk = waiting.pop()) {
    const length = textLength(chunk.slice(0, 2 * wrapping.width + 2));
    if (length <= room) {
      line.push(chunk);
      room -= length;
    } else if (length > wrapping.width && wrapping.break_long_words) {
      const head = headOf(chunk, room, wrapping);
      waiting.push(chunk.slice(head.length));
      return [...line, head];
    } else {
      if (line.length === 0) return [chunk];
      waiting.push(chunk);
      break;
    }
  }
  return line;
}

/** Python's `textwrap.wrap`. */
function wrap(paragraph: string, wrapping: Wrapping): string[] {
  const words = paragraph.match(/[\t-\r ]+|[^\t-\r ]+/g) ?? [];
  const waiting = (wrapping.break_on_hyphens ? words.flatMap((word) => word.split(INSIDE_WORD)) : [...words]).reverse();
  const lines: string[] = [];
  while (waiting.length > 0) {
    if (lines.length > 0 && isSpace(waiting.at(-1))) waiting.pop();
    const line = takeLine(waiting, wrapping);
    if (isSpace(line.at(-1))) line.pop();
    if (line.length > 0) lines.push(line.join(''));
  }
  return lines;
}

export default defineFilter({
  doc: 'Breaks text into lines of at most `width` characters.',
  input: expectString,
  parameters: {
    width: optional(expectInt, 79),
    break_long_words: optional(isTruthy, true),
    wrapstring: optional(expectString),
    break_on_hyphens: optional(isTruthy, true),
  },
  run(text, { wrapstring = '\n', ...wrapping }) {
    if (wrapping.width < 1) throw valueError('the width must be at least 1');
    return splitLines(text)
      .map((paragraph) => wrap(paragraph, wrapping).join(wrapstring))
      .join(wrapstring);
  },
});
