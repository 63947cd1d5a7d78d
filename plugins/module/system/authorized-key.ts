import { contentDiff, describeStatus, linesWithEnds, splitLines } from 'fettle/internal';
import {
  type ArgsOf,
  appendLines,
  bytesToText,
  defineModule,
  defineOptions,
  ModuleFailure,
  type Plan,
  type ReadOnlyHost,
  removeLines,
  type TaskContext,
  textOf,
} from 'fettle/plugin';
import { off, on, presence } from '../shared/specs.ts';
import { checkName } from './accounts/database.ts';
import { checkOneLine } from './shared/refusals.ts';
import {
  type AuthorizedKey,
  formatKeyLine,
  isSameKey,
  parseKeyLine,
  parseKeyOptions,
} from './ssh-keys/authorized-line.ts';
import { type KeyFile, planKeyFile, readKeyFile } from './ssh-keys/key-file.ts';

const options = defineOptions({
  user: { type: 'str', required: true, doc: 'The account that the keys let in.' },
  key: {
    type: 'str',
    required: true,
    // A lookup that finds no file gives null.
    nullIsEmptyUnless: 'exclusive',
    doc: 'Public keys, one a line; or a URL, or a `file://` path on the host, that holds them.',
  },
  state: presence('Whether the keys should be there.'),
  key_options: { type: 'str', doc: "sshd's options for each of the keys, in place of their own." },
  comment: { type: 'str', doc: 'The comment for each of the keys, in place of their own.' },
  exclusive: off('Remove everything else from the file.'),
  path: { type: 'path', doc: "The file. The default is `.ssh/authorized_keys` in the account's home." },
  manage_dir: on("On a change, create the file's folder and make it the account's alone."),
  follow: off('When the file is a link, write to its target instead of replacing it.'),
  validate_certs: on('Check the certificate of an https URL.'),
});

type Args = ArgsOf<typeof options>;

interface State extends KeyFile {
  readonly keys: readonly AuthorizedKey[];
}

async function keyText({ key, validate_certs }: Args, context: TaskContext): Promise<string> {
  if (!/^(https?|file):\/\//.test(key)) return key;
  const { readSource } = await import('../shared/downloads.ts');
  return bytesToText(await readSource(key.trim().replace(/^file:\/\//, ''), validate_certs, context));
}

function parseKeys(text: string, { key_options, comment }: Args): AuthorizedKey[] {
  const lines = splitLines(text.replace(/^\ufeff/, '')).filter((line) => !/^\s*(#|$)/.test(line));
  return lines.map((line, i) => {
    const key = parseKeyLine(line);
    // The line is not shown: it may be part of a private key that was given by mistake.
    if (!key) throw new ModuleFailure(`invalid key specified: entry ${i + 1} of key is not an SSH public key`);
    const options = key_options === undefined ? key.options : parseKeyOptions(key_options.trim());
    return { ...key, options, comment: comment?.trim().replace(/\s+/g, ' ') ?? key.comment };
  });
}

async function read(host: ReadOnlyHost, args: Args, context: TaskContext): Promise<State> {
  checkName(args.user);
  // manage_dir would hand the working directory to the account.
  if (args.manage_dir && args.path?.includes('/') === false) {
    throw new ModuleFailure(`path "${args.path}" names no folder`, {}, 'give a full path, or leave the option out');
  }
  checkOneLine({ key_options: args.key_options?.trim(), comment: args.comment?.trim() });
  const keys = parseKeys(await keyText(args, context), args);
  const found = await readKeyFile(host, args.user, args.path);
  if (found && (found.account || context.check)) return { ...found, keys };
  const hint = context.check ? 'in check mode, give path for an account that does not exist yet' : undefined;
  throw new ModuleFailure(`Failed to lookup user ${args.user}: there is no such account`, {}, hint);
}

/** A key whose options or comment change moves to the end, as in Ansible. */
function withKey(text: string, key: AuthorizedKey): string {
  const present = linesWithEnds(text)
    .flatMap((line) => parseKeyLine(line) ?? [])
    .filter(({ data }) => data === key.data);
  if (present.length > 0 && present.every((other) => isSameKey(other, key))) return text;
  return appendLines(
    removeLines(text, (line) => parseKeyLine(line)?.data === key.data),
    [formatKeyLine(key)],
  );
}

function edit(text: string, keys: readonly AuthorizedKey[], { state, exclusive }: Args): string {
  const named = new Set(keys.map(({ data }) => data));
  const isNamed = (line: string) => named.has(parseKeyLine(line)?.data ?? '');
  if (state === 'absent') return removeLines(text, isNamed);
  const distinct = new Map(keys.map((key) => [key.data, key]));
  return [...distinct.values()].reduce(withKey, exclusive ? removeLines(text, (line) => !isNamed(line)) : text);
}

function decide(current: State, args: Args): Plan {
  const { file, keys } = current;
  const text = edit(textOf(file), keys, args);
  const echoed = { comment: null, key_options: null, path: null, ...args, keyfile: file.path };
  // As in Ansible, a result that names a path describes the file.
  const result = { ...echoed, ...(args.path && describeStatus(file.status)) };
  if (text === textOf(file)) return { steps: [], result };
  const { steps, finish } = planKeyFile(current, text, args);
  return { steps, result, finish: args.path ? finish : undefined, diff: contentDiff(file, text) };
}

export default defineModule({
  doc: "Adds and removes the SSH keys of an account's authorized_keys.",
  options,
  readsAhead: true,
  read,
  decide,
});
