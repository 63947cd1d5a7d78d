// Edits of a file's text. They work on places in one string: a list of a large file's lines would take
// several times its memory.
import { TextBuilder } from '../text/text-builder.ts';

/** A line ends at LF alone, and `text` keeps that end. */
export interface Line {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** The line that starts at a place; none at the end of the text. */
export function lineAt(text: string, start: number): Line | undefined {
  const end = text.indexOf('\n', start) + 1 || text.length;
  return start < end ? { start, end, text: text.slice(start, end) } : undefined;
}

/** The line that ends at a place; none at the start of the text. */
export function lineBefore(text: string, end: number): Line | undefined {
  const start = end > 1 ? text.lastIndexOf('\n', end - 2) + 1 : 0;
  return start < end ? { start, end, text: text.slice(start, end) } : undefined;
}

export function* eachLine(text: string): Generator<Line> {
  for (let line = lineAt(text, 0); line; line = lineAt(text, line.end)) yield line;
}

export function firstLine(text: string, test: (line: string) => boolean): Line | undefined {
  let line = lineAt(text, 0);
  while (line && !test(line.text)) line = lineAt(text, line.end);
  return line;
}

export function lastLine(text: string, test: (line: string) => boolean): Line | undefined {
  let line = lineBefore(text, text.length);
  while (line && !test(line.text)) line = lineBefore(text, line.start);
  return line;
}

export const withoutLineEnd = (line: string): string => line.replace(/\r?\n$|\r$/, '');

export const withLineEnd = (line: string): string => (line.endsWith('\n') ? line : `${line}\n`);

/** The text with more lines at a place. The line before them gets the end that it may lack. */
export function insertLines(text: string, at: number, added: string): string {
  return (at > 0 ? withLineEnd(text.slice(0, at)) : '') + added + text.slice(at);
}

/** The text with other text in place of some of its lines, which are given in order. */
export function replaceLines(text: string, replacements: Iterable<readonly [Line, string]>): string {
  const edited = new TextBuilder();
  let copied = 0;
  for (const [line, replacement] of replacements) {
    if (replacement === line.text) continue;
    edited.add(text.slice(copied, line.start), replacement);
    copied = line.end;
  }
  return edited.add(text.slice(copied)).text;
}

/** The text with each line that matches replaced by what `replacement` then gives. */
function replaceMatching(text: string, matches: (line: string) => boolean, replacement: () => string): string {
  function* replacements(): Generator<[Line, string]> {
    for (const line of eachLine(text)) if (matches(line.text)) yield [line, replacement()];
  }
  return replaceLines(text, replacements());
}

/** The text with more lines at its end. They are given without line ends. */
export function appendLines(text: string, lines: readonly string[]): string {
  return lines.length === 0 ? text : insertLines(text, text.length, `${lines.join('\n')}\n`);
}

/** The text without the lines that match. `matches` gets each line with its end. */
export function removeLines(text: string, matches: (line: string) => boolean): string {
  return replaceMatching(text, matches, () => '');
}

/** Puts `wanted` in place of the lines that match, once, or else at the end. `matches` gets each line with its end. */
export function putLine(text: string, matches: (line: string) => boolean, wanted: string): string {
  let found = 0;
  const edited = replaceMatching(text, matches, () => (found++ === 0 ? `${wanted}\n` : ''));
  return found > 0 ? edited : appendLines(text, [wanted]);
}
