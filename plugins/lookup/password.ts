import { randomInt } from 'node:crypto';
import { checkItems, hashPassword, PyRandom, parseKeyValues, randomSalt } from 'fettle/internal';
import {
  type ArgsOf,
  defineLookup,
  defineOptions,
  expectString,
  FettleError,
  isList,
  type LookupContext,
  messageOf,
  str,
  type Value,
  valueError,
} from 'fettle/plugin';
import { createPasswordFile, readPasswordFile, type StoredPassword, updatePasswordFile } from './password-file.ts';

const options = defineOptions({
  length: { type: 'int', default: 20, doc: 'The length of a new password.' },
  chars: {
    type: 'raw',
    default: ['ascii_letters', 'digits', '.,:-_'],
    doc: 'What a new password is made of: names of sets, such as `digits`, or the characters themselves.',
  },
  seed: { type: 'str', doc: 'Makes the same password every time.' },
  encrypt: { type: 'str', doc: 'Give a hash of the password, such as `sha512_crypt`. Its salt is kept in the file.' },
  ident: { type: 'str', doc: 'The version of bcrypt.' },
});

type Args = ArgsOf<typeof options>;

const LOWER = 'abcdefghijklmnopqrstuvwxyz';
const LETTERS = LOWER + LOWER.toUpperCase();
const DIGITS = '0123456789';
const PUNCTUATION = '!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~';
const SPACES = ' \t\n\r\v\f';

/** The constants of Python's `string` module. */
const CHARACTER_SETS = new Map([
  ['ascii_letters', LETTERS],
  ['ascii_lowercase', LOWER],
  ['ascii_uppercase', LOWER.toUpperCase()],
  ['digits', DIGITS],
  ['hexdigits', `${DIGITS}abcdefABCDEF`],
  ['octdigits', '01234567'],
  ['punctuation', PUNCTUATION],
  ['whitespace', SPACES],
  ['printable', DIGITS + LETTERS + PUNCTUATION + SPACES],
]);

/** In text, commas separate the sets, and two together stand for a comma. Ansible never uses quotes. */
function alphabetOf(chars: Value): string[] {
  const sets = isList(chars) ? chars.map(str) : [str(chars).includes(',,') ? ',' : '', ...str(chars).split(',')];
  const characters = sets.map((set) => CHARACTER_SETS.get(set) ?? set).join('');
  return [...characters.replace(/["']/g, '')];
}

function generate({ length, chars, seed }: Args): string {
  const alphabet = alphabetOf(chars);
  if (alphabet.length === 0) throw valueError('`chars` holds no characters');
  checkItems(length);
  const seeded = seed === undefined ? undefined : new PyRandom(seed);
  return Array.from({ length }, () => (seeded ? seeded.choice(alphabet) : alphabet[randomInt(alphabet.length)])).join(
    '',
  );
}

/** What the file holds once it is complete. Nothing here waits, so hosts that share the file agree on it. */
function keep(path: string, fresh: StoredPassword): StoredPassword {
  try {
    const stored = readPasswordFile(path) ?? createPasswordFile(path, fresh);
    const completed = { ...stored, salt: stored.salt ?? fresh.salt, ident: stored.ident ?? fresh.ident };
    if (completed.salt !== stored.salt || completed.ident !== stored.ident) updatePasswordFile(path, completed);
    return completed;
  } catch (error) {
    throw new FettleError({
      code: 'password-file',
      summary: `cannot keep the password in ${path}: ${messageOf(error)}`,
    });
  }
}

async function password(path: string, args: Args, { controller }: LookupContext): Promise<string> {
  const { encrypt } = args;
  const fresh = {
    password: generate(args),
    salt: encrypt ? randomSalt(encrypt) : undefined,
    ident: encrypt === 'bcrypt' ? (args.ident ?? '2b') : undefined,
  };
  const stored = path === '/dev/null' ? fresh : keep(path, fresh);
  controller.secrets.add(stored.password);
  if (args.ident && stored.ident && args.ident !== stored.ident) {
    throw valueError(`the ident ${args.ident} is not the ${stored.ident} that ${path} holds`);
  }
  return encrypt ? hashPassword(stored.password, encrypt, stored) : stored.password;
}

export default defineLookup({
  doc: 'The password in a file on the controller, which is made on first use. `/dev/null` keeps none.',
  options,
  async run(terms, _, context) {
    const { config } = context.controller.settings;
    const folder = str(context.templar.variable('playbook_dir') ?? config.cwd);
    const passwords = [];
    for (const term of terms.map(expectString)) {
      const { options: inline, rest: path = '' } = term.includes(' ')
        ? parseKeyValues(term)
        : { options: new Map(), rest: term };
      if (path === '' || !term.startsWith(path)) {
        throw valueError('the path must come first, and then name=value options');
      }
      passwords.push(await password(config.path(path, folder), context.optionsWith(inline), context));
    }
    return passwords;
  },
});
