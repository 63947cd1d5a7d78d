import { FettleError } from '../diagnostics/diagnostic.ts';

const PIECE = /([ \t\r\n]+)|'([^']*)'|"([^"\\]*(?:\\.[^"\\]*)*)"|\\(.)|([^ \t\r\n'"\\#]+|#)/sy;

/**
 * Splits a command line into words as Python's shlex.split does: quotes and backslashes are removed, and nothing is
 * expanded. With `comments`, an unquoted `#` hides the rest of its line, even in the middle of a word.
 */
export function shellSplit(text: string, { comments = false } = {}): string[] {
  const words: string[] = [];
  let word: string | undefined;
  for (let at = 0; at < text.length; ) {
    PIECE.lastIndex = at;
    const [piece, space, single, double, escaped, bare] = PIECE.exec(text) ?? unbalanced(text[at]);
    at += piece.length;
    const isComment = comments && bare === '#';
    if (isComment) at = text.indexOf('\n', at) + 1 || text.length;
    if (space || isComment) {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else {
      word = (word ?? '') + (single ?? double?.replace(/\\(["\\])/g, '$1') ?? escaped ?? bare);
    }
  }
  return word === undefined ? words : [...words, word];
}

/** The words of a command line as they were written, with their quotes and backslashes. */
export function writtenWords(text: string): string[] {
  const words = [''];
  for (let at = 0; at < text.length; ) {
    PIECE.lastIndex = at;
    const [piece, space] = PIECE.exec(text) ?? unbalanced(text[at]);
    at += piece.length;
    words.push(space ? '' : words.pop() + piece);
  }
  return words.filter(Boolean);
}

/** As Python's shlex.quote, for text that is shown. A first word such as `a=b` is left for a shell to misread. */
export const shellQuote = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;

function unbalanced(character: string | undefined): never {
  const summary = character === '\\' ? 'No escaped character' : 'No closing quotation';
  throw new FettleError({ code: 'unbalanced-quotes', summary });
}
