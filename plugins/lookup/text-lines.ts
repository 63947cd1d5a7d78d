/** Python's `bytes.splitlines`, to which only CR and LF end a line. */
export const linesOf = (text: string): string[] =>
  text === '' ? [] : text.replace(/(?:\r\n?|\n)$/, '').split(/\r\n?|\n/);
