import { flagsOf, linesOf, needing, split } from 'fettle/internal';
import { type Dict, defineModule, defineOptions, ModuleFailure, sh } from 'fettle/plugin';

const options = defineOptions({
  database: { type: 'str', required: true, doc: 'The database to ask, such as `passwd` or `hosts`.' },
  key: { type: 'str', doc: 'The entry to look up. Without it, all are listed.' },
  service: { type: 'str', doc: 'The name service to use, such as `files`.' },
  split: {
    type: 'str',
    doc: 'What separates the fields: by default a colon for accounts and groups, and otherwise space.',
  },
  fail_key: { type: 'bool', default: true, doc: 'Fail when `key` is not found.' },
});

const COLON_SEPARATED = ['passwd', 'shadow', 'group', 'gshadow'];
const FROM_DNS = /hosts|networks/;
const NOT_FOUND_RC = 2;
const MESSAGES = new Map([
  [1, 'Missing arguments, or database unknown.'],
  [NOT_FOUND_RC, 'One or more supplied key could not be found in the database.'],
  [3, 'Enumeration not supported on this database.'],
]);

/** A key's value is the rest of its fields, or a list of those when it has several entries. */
function parseEntries(text: string, separator: string | undefined): Dict {
  const entries = new Map<string, string[][]>();
  for (const line of linesOf(text)) {
    const [key = '', ...fields] = split(line, separator);
    entries.set(key, [...(entries.get(key) ?? []), fields]);
  }
  return new Map(Array.from(entries, ([key, all]) => [key, all.length === 1 ? all.flat() : all]));
}

export default defineModule({
  doc: 'Reads a name service database into the fact `getent_<database>`.',
  options,
  readsAhead: true,
  async: 'detaches',
  supportsCheck: true,
  async run({ database, key, service, split: separator, fail_key }, context) {
    // Only glibc's getent knows "--".
    const option = [database, key].find((word) => word?.startsWith('-'));
    if (option) throw new ModuleFailure(`"${option}" is neither a database nor a key`);
    if (FROM_DNS.test(database)) context.inTurnOnly();
    const { rc, stdout, stderr } = await context.host.probe(
      sh`${needing('getent')}; exec getent ${flagsOf({ '-s': service })} ${database} ${key ?? []}`,
    );
    const facts = (entries: Dict) => ({ [`getent_${database}`]: entries });
    if (rc === 0) {
      const usual = COLON_SEPARATED.includes(database) ? ':' : undefined;
      return { ansible_facts: facts(parseEntries(stdout, separator || usual)) };
    }
    const msg = MESSAGES.get(rc) ?? stderr;
    if (rc !== NOT_FOUND_RC || fail_key) throw new ModuleFailure(msg);
    return { ansible_facts: facts(new Map([[key ?? null, null]])), msg };
  },
});
