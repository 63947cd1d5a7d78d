import { csvRows, IniFile, toList } from 'fettle/internal';
import {
  type Dict,
  defineFilter,
  expectDict,
  expectString,
  isTruthy,
  optional,
  str,
  type Value,
  valueError,
} from 'fettle/plugin';
import { entryOf, oneOf } from '../shared/parameters.ts';

const DIALECT_DELIMITERS = { excel: ',', 'excel-tab': '\t', unix: ',' };

/** As with Python's DictReader, a missing field is none, and spare ones are listed under none. */
function csvRecord(names: readonly string[], row: string[]): Dict {
  const record = new Map<Value, Value>(names.map((name, index) => [name, row[index] ?? null]));
  return row.length > names.length ? record.set(null, row.slice(names.length)) : record;
}

function iniSection([name, options]: [Value, Value]): string {
  const lines = Array.from(
    expectDict(options),
    ([key, value]) => `${str(key)} = ${str(value).replaceAll('\n', '\n\t')}\n`,
  );
  return `[${str(name)}]\n${lines.join('')}`;
}

export default {
  from_csv: defineFilter({
    doc: 'CSV text as a list of dicts.',
    input: expectString,
    parameters: {
      dialect: optional(entryOf(DIALECT_DELIMITERS), ','),
      fieldnames: optional((value) => toList(value).map(str)),
      delimiter: optional(expectString),
      skipinitialspace: optional(isTruthy, false),
      strict: optional(isTruthy, false),
    },
    run(text, { dialect, fieldnames, delimiter = dialect, skipinitialspace, strict }) {
      const rows = [...csvRows(text, { delimiter, skipsSpace: skipinitialspace, strict })];
      const names = fieldnames ?? rows.shift() ?? [];
      return rows.map((row) => csvRecord(names, row));
    },
  }),

  from_ini: defineFilter({
    doc: 'INI text as a dict of sections.',
    input: expectString,
    run(text) {
      const ini = new IniFile({ path: 'the input', text, secret: true }, { caseSensitive: true });
      const optionsOf = (name: string) =>
        Array.from(ini.section(name) ?? [], ([key, { value }]) => [key, value] as const);
      const defaults = optionsOf('DEFAULT');
      const names = [
        ...ini.sectionNames.filter((name) => name !== 'DEFAULT'),
        ...(defaults.length > 0 ? ['DEFAULT'] : []),
      ];
      return new Map(names.map((name) => [name, new Map([...defaults, ...optionsOf(name)])]));
    },
  }),

  to_ini: defineFilter({
    doc: 'A dict of sections as INI text.',
    input: expectDict,
    run(sections) {
      if (sections.size === 0) throw valueError('there are no sections to write');
      const defaultFirst = [...sections].sort(([a], [b]) => Number(b === 'DEFAULT') - Number(a === 'DEFAULT'));
      return defaultFirst.map(iniSection).join('\n');
    },
  }),

  unicode_normalize: defineFilter({
    doc: 'Text in one of the normal forms of Unicode.',
    input: expectString,
    parameters: { form: optional(oneOf('NFC', 'NFD', 'NFKC', 'NFKD'), 'NFC') },
    run: (text, { form }) => text.normalize(form),
  }),
};
