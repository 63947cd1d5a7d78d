/** A file's lines, each with its own line end. */
export const linesWithEnds = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export function appendLines(text: string, lines: readonly string[]): string {
  if (lines.length === 0) return text;
  return `${text}${text === '' || text.endsWith('\n') ? '' : '\n'}${lines.join('\n')}\n`;
}

export function removeLines(text: string, matches: (line: string) => boolean): string {
  return linesWithEnds(text)
    .filter((line) => !matches(line))
    .join('');
}

/** Puts `wanted` in place of the first line that matches and drops the others, or else adds it at the end. */
export function putLine(text: string, matches: (line: string) => boolean, wanted: string): string {
  const lines = linesWithEnds(text);
  const first = lines.findIndex(matches);
  if (first < 0) return appendLines(text, [wanted]);
  return lines.map((line, i) => (i === first ? `${wanted}\n` : matches(line) ? '' : line)).join('');
}
