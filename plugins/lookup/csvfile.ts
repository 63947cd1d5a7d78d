import { CsvError, parse } from 'csv-parse/sync';
import {
  type ArgsOf,
  decodeBytes,
  defineLookup,
  defineOptions,
  expectString,
  isList,
  type List,
  type LookupContext,
  parseKeyValues,
  valueError,
} from 'fettle/plugin';
import { readFile } from './read-file.ts';

const options = defineOptions({
  file: { type: 'str', default: 'ansible.csv', doc: 'The file to read.' },
  delimiter: { type: 'str', default: 'TAB', doc: 'What separates the columns.' },
  keycol: { type: 'int', default: 0, doc: 'The column to search, counted from 0.' },
  col: { type: 'int', default: 1, doc: 'The column to give, counted from 0.' },
  default: { type: 'raw', doc: 'The value when no row has the key.' },
  encoding: { type: 'str', default: 'utf-8', doc: "The file's encoding." },
});

type Args = ArgsOf<typeof options>;

function readRows({ file, encoding, delimiter }: Args, context: LookupContext): string[][] {
  try {
    return parse(decodeBytes(readFile(file, context), encoding), {
      delimiter: delimiter === 'TAB' || delimiter === '\\t' ? '\t' : delimiter,
      record_delimiter: ['\r\n', '\n', '\r'],
      bom: true,
      relax_column_count: true,
      relax_quotes: true,
      skip_empty_lines: true,
    });
  } catch (error) {
    throw error instanceof CsvError ? valueError(`cannot read ${file} as CSV: ${error.message}`) : error;
  }
}

function read(key: string, args: Args, context: LookupContext): List {
  const row = readRows(args, context).find((cells) => cells.at(args.keycol) === key);
  if (!row) return args.default === undefined ? [] : isList(args.default) ? args.default : [args.default];
  const cell = row.at(args.col);
  if (cell === undefined) throw valueError(`the row of '${key}' in ${args.file} has no column ${args.col}`);
  return [cell];
}

export default defineLookup({
  doc: 'A cell from the first row of a TSV or CSV file that has the key.',
  options,
  run: (terms, _, context) =>
    terms.flatMap((term) => {
      const inline = parseKeyValues(expectString(term));
      if (!inline.rest) throw valueError('the key to search for is missing');
      return read(inline.rest, context.optionsWith(inline.options), context);
    }),
});
