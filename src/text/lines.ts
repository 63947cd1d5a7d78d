/** What ends a line: in a host's files, in any system's text, and for Python's `str.splitlines`. */
const ENDS = { unix: /\n/g, ascii: /\r\n?|\n/g, unicode: /\r\n|[\n-\r\x1c-\x1e\x85\u2028\u2029]/g };

/** Every line, without its end. */
export function splitLines(text: string, ends: keyof typeof ENDS = 'unicode'): string[] {
  const lines = text.split(ENDS[ends]);
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

/** Every line, with its own end. */
export function linesWithEnds(text: string, ends: keyof typeof ENDS = 'unix'): string[] {
  const lines: string[] = [];
  let start = 0;
  for (const { index, 0: end } of text.matchAll(ENDS[ends])) {
    lines.push(text.slice(start, index + end.length));
    start = index + end.length;
  }
  if (start < text.length) lines.push(text.slice(start));
  return lines;
}

/** The lines of a program's output that are not empty. */
export const linesOf = (text: string): string[] => text.split('\n').filter(Boolean);
