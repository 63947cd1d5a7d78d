import { csvRows, decodeBytes, parseKeyValues } from 'fettle/internal';
import {
  type ArgsOf,
  defineLookup,
  defineOptions,
  expectString,
  isList,
  type List,
  type LookupContext,
  type Value,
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

const NO_KEY = 'the key to search for is missing';

type Args = ArgsOf<typeof options>;

function findRow(
  key: string,
  { file, encoding, delimiter, keycol }: Args,
  context: LookupContext,
): string[] | undefined {
  const text = decodeBytes(readFile(file, context), encoding);
  const dialect = { delimiter: delimiter === 'TAB' || delimiter === '\\t' ? '\t' : delimiter };
  for (const row of csvRows(text, dialect)) if (row.at(keycol) === key) return row;
  return undefined;
}

function read(key: string, args: Args, context: LookupContext): List {
  const row = findRow(key, args, context);
  if (!row) return args.default === undefined ? [] : isList(args.default) ? args.default : [args.default];
  const cell = row.at(args.col);
  if (cell === undefined) throw valueError(`the row of '${key}' in ${args.file} has no column ${args.col}`);
  return [cell];
}

export default defineLookup({
  doc: 'A cell from the first row of a TSV or CSV file that has the key.',
  readsAhead: true,
  options,
  run(terms, _, context) {
    if (terms.length === 0) throw valueError(NO_KEY);
    // A term's options hold for the terms after it too.
    const given = new Map<string, Value>();
    return terms.flatMap((term) => {
      const { options: inline, rest: key } = parseKeyValues(expectString(term));
      if (!key) throw valueError(NO_KEY);
      for (const [name, value] of inline) given.set(name, value);
      return read(key, context.optionsWith(given), context);
    });
  },
});
