import { decodeBytes, didYouMean, IniFile } from 'fettle/internal';
import {
  type ArgsOf,
  compileRegex,
  defineLookup,
  defineOptions,
  expectString,
  isList,
  type List,
  type LookupContext,
  valueError,
} from 'fettle/plugin';
import { readFile } from './read-file.ts';

const options = defineOptions({
  file: { type: 'str', default: 'ansible.ini', doc: 'The file to read.' },
  type: { type: 'str', default: 'ini', choices: ['ini', 'properties'], doc: 'A properties file has no sections.' },
  section: { type: 'str', default: 'global', doc: 'The section that holds the key.' },
  re: { type: 'bool', default: false, doc: 'The term is a regular expression, and every key that matches is read.' },
  default: { type: 'raw', default: '', doc: 'The value of a key that is not there.' },
  encoding: { type: 'str', default: 'utf-8', doc: "The file's encoding." },
  case_sensitive: { type: 'bool', default: false, doc: 'Tell keys apart by case.' },
  allow_no_value: { type: 'bool', default: false, aliases: ['allow_none'], doc: 'Allow keys that have no value.' },
  interpolation: { type: 'bool', default: true, doc: 'Replace `%(key)s` with the value of that key.' },
});

/** Splits `a key file=app.ini default=two words` at the options. Quotes are ordinary characters. */
const INLINE_OPTION = /\s+(\w+)=/;
const PROPERTIES = 'java_properties';

function read(key: string, args: ArgsOf<typeof options>, context: LookupContext): List {
  const isProperties = args.type === 'properties';
  const name = isProperties ? PROPERTIES : args.section;
  const ini = new IniFile(
    { path: args.file, text: decodeBytes(readFile(args.file, context), args.encoding), secret: true },
    {
      caseSensitive: args.case_sensitive,
      allowNoValue: args.allow_no_value,
      firstSection: isProperties ? PROPERTIES : undefined,
    },
  );
  const section = ini.section(name);
  if (!section && name !== 'DEFAULT') {
    throw valueError(`${args.file} has no section [${name}]`, didYouMean(name, ini.sectionNames));
  }
  const pattern = args.re ? compileRegex(key) : undefined;
  const keys = pattern ? [...(section?.keys() ?? [])].filter((other) => pattern.match(other)) : [key];
  return keys.flatMap((found) => {
    const entry = ini.get(name, found);
    if (!entry) return isList(args.default) ? args.default : [args.default];
    return (args.interpolation ? ini.interpolate(name, entry) : entry.value) ?? [];
  });
}

export default defineLookup({
  doc: 'Values from an INI or Java properties file.',
  readsAhead: true,
  options,
  run(terms, _, context) {
    // A term's options hold for the terms after it too.
    const given = new Map<string, string>();
    return terms.flatMap((term) => {
      const [key = '', ...pairs] = expectString(term).split(INLINE_OPTION);
      for (let at = 0; at < pairs.length; at += 2) given.set(pairs[at] ?? '', pairs[at + 1] ?? '');
      return read(key, context.optionsWith(given), context);
    });
  },
});
