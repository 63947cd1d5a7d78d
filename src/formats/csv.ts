import { escapeRegExp } from '../text/strings.ts';
import { valueError } from '../values/expect.ts';

export interface CsvDialect {
  readonly delimiter: string;
  /** Spaces at the start of a field are dropped. */
  readonly skipsSpace?: boolean;
  /** A quote that is not closed, or text after a closing one, is an error. */
  readonly strict?: boolean;
}

/** The rows of CSV text as Python's csv module reads them, but without blank lines or a byte order mark. */
export function* csvRows(text: string, { delimiter, skipsSpace, strict }: CsvDialect): Generator<string[]> {
  if (delimiter === '') throw valueError('the delimiter is empty');
  const ending = `(${escapeRegExp(delimiter)})|\\r\\n?|\\n|$`;
  const field = new RegExp(`${skipsSpace ? ' *' : ''}(?:"([^"]*(?:""[^"]*)*)("?))?([^]*?)(?:${ending})`, 'y');
  field.lastIndex = text.startsWith('\ufeff') ? 1 : 0;
  let row: string[] = [];
  while (field.lastIndex < text.length || row.length > 0) {
    const isBlankLine = row.length === 0 && '\r\n'.includes(text.charAt(field.lastIndex));
    const [, quoted, closing, bare = '', separator] = field.exec(text) ?? [];
    if (strict && quoted !== undefined && (!closing || bare)) {
      throw valueError(`invalid CSV: ${closing ? 'text follows a closing quote' : 'a quote is not closed'}`);
    }
    if (isBlankLine) continue;
    row.push((quoted ?? '').replaceAll('""', '"') + bare);
    if (separator) continue;
    yield row;
    row = [];
  }
}
