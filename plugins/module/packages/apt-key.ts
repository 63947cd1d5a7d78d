import { firstProgram } from 'fettle/internal';
import {
  type ArgsOf,
  defineModule,
  defineOptions,
  ModuleFailure,
  type ModuleResult,
  type TaskContext,
} from 'fettle/plugin';
import { readSource } from '../shared/downloads.ts';
import { adding, editKeyring, fetchFromKeyserver, KEYRING_FOLDER, MAIN_KEYRING, readKeyrings } from './apt/keyrings.ts';
import { hasId, idOf, type PublicKey, parseKeyId, parseKeys } from './shared/openpgp.ts';

export const options = defineOptions(
  {
    id: { type: 'str', doc: "The key's id or, better, its fingerprint. With it, a key that is there is not fetched." },
    url: { type: 'str', doc: 'Where the host can download the key.' },
    file: { type: 'path', doc: 'A file on the host that holds the key.' },
    data: { type: 'str', doc: 'The key itself, armored.' },
    keyserver: { type: 'str', doc: 'An HKP server to ask for id.' },
    keyring: { type: 'path', doc: "The one keyring to look at and change. Otherwise all of apt's are looked at." },
    state: { type: 'str', choices: ['absent', 'present'], default: 'present', doc: 'Whether apt trusts the key.' },
    validate_certs: { type: 'bool', default: true, doc: "Check the server's certificate." },
  },
  { mutuallyExclusive: [['data', 'file', 'keyserver', 'url']] },
);

type Args = ArgsOf<typeof options>;
type Keyrings = ReadonlyMap<string, readonly PublicKey[]>;

async function run(args: Args, context: TaskContext): Promise<ModuleResult> {
  const given = args.id ? parseKeyId(args.id) : undefined;
  if (args.id && !given) throw new ModuleFailure(`Invalid key_id: ${args.id} is not 8, 16 or more hexadecimal digits`);
  const keyrings = await readKeyrings(context.host, args.keyring);
  const fetched = given ? undefined : await fetchKeys(args, undefined, context);
  const id = given ?? idOf(fetched?.[0].fingerprints[0] ?? '');
  const edits =
    args.state === 'absent' ? await remove(id, keyrings, context) : await add(id, fetched, keyrings, args, context);
  const listed = (all: Keyrings) =>
    [...all.values()].flat().flatMap((key) => key.fingerprints.map((print) => idOf(print, id.length === 8 ? 8 : 16)));
  const after = edits.some(({ isWritten }) => isWritten)
    ? listed(await readKeyrings(context.host, args.keyring))
    : undefined;
  return {
    changed: edits.some(({ changed }) => changed),
    id: args.id ?? id,
    key_id: id,
    fp: id.slice(-16),
    short_id: id.slice(-8),
    before: listed(keyrings),
    after,
  };
}

async function fetchKeys(
  args: Args,
  id: string | undefined,
  context: TaskContext,
): Promise<[PublicKey, ...PublicKey[]]> {
  const { data, keyserver, validate_certs } = args;
  const source = args.url ?? args.file;
  if (data) return parseKeys(Buffer.from(data), 'data');
  if (source) return parseKeys(await readSource(source, validate_certs, context), args.file ?? 'url');
  if (!keyserver) throw new ModuleFailure('apt_key needs one of url, file, data and keyserver, to get the key from');
  if (!id) throw new ModuleFailure('Missing key_id, required with keyserver.');
  return [await fetchFromKeyserver(keyserver, id, validate_certs, context)];
}

async function add(id: string, fetched: PublicKey[] | undefined, keyrings: Keyrings, args: Args, context: TaskContext) {
  // A key that has expired is fetched again, since its owner may have extended it.
  const valid = [...keyrings.values()].flat().filter(({ expires }) => expires > Date.now() / 1000);
  const isTrusted = (id: string) => valid.some((key) => hasId(key, id));
  if (!fetched && isTrusted(id)) return [];
  const keys = fetched ?? (await fetchKeys(args, id, context));
  if (!keys.some((key) => hasId(key, id))) throw new ModuleFailure(`the key that was given does not have the id ${id}`);
  const missing = keys.filter(({ fingerprints }) => !isTrusted(fingerprints[0]));
  if (missing.length === 0) return [];
  // The releases of apt that have no apt-key do not read the main keyring either.
  const usual = (await firstProgram(context.host, ['apt-key'])) ? MAIN_KEYRING : `${KEYRING_FOLDER}/${id}.gpg`;
  return [await editKeyring(args.keyring ?? usual, adding(missing), context)];
}

async function remove(id: string, keyrings: Keyrings, context: TaskContext) {
  const holders = [...keyrings].filter(([, keys]) => keys.some((key) => hasId(key, id)));
  const without = (keys: PublicKey[]) => keys.filter((key) => !hasId(key, id));
  const edits: ModuleResult[] = [];
  for (const [path] of holders) edits.push(await editKeyring(path, without, context));
  return edits;
}

export default defineModule({
  doc: 'Adds or removes a key that apt trusts.',
  options,
  readsAhead: true,
  supportsCheck: true,
  run,
});
