import {
  converge,
  type HostFile,
  ModuleFailure,
  planRemove,
  planWrite,
  type ReadOnlyHost,
  readFile,
  sh,
  type TaskContext,
} from 'fettle/plugin';
import { readSource } from '../../shared/downloads.ts';
import { readAll } from '../shared/many-files.ts';
import { armor, hasId, type PublicKey, parseKeys, tryParseKeys } from '../shared/openpgp.ts';

export const MAIN_KEYRING = '/etc/apt/trusted.gpg';
export const KEYRING_FOLDER = '/etc/apt/trusted.gpg.d';

/** The keys in `keyring`, or in all the keyrings that apt trusts, by file. */
export async function readKeyrings(host: ReadOnlyHost, keyring?: string): Promise<Map<string, PublicKey[]>> {
  const patterns = keyring ? sh`${keyring}` : sh`${MAIN_KEYRING} ${KEYRING_FOLDER}/*.gpg ${KEYRING_FOLDER}/*.asc`;
  return new Map(Array.from(await readAll(host, patterns), ([path, bytes]) => [path, tryParseKeys(bytes) ?? []]));
}

/** A keyring is keys one after the other, so it can be edited without GnuPG. The result says whether it `isWritten`. */
export function editKeyring(path: string, edit: (keys: PublicKey[]) => PublicKey[], context: TaskContext) {
  const decide = (file: HostFile) => {
    const keys = tryParseKeys(file.content ?? Buffer.alloc(0));
    if (!keys) throw new ModuleFailure(`${path} is not a keyring that apt can read`);
    const bytes = Buffer.concat(edit(keys).map((key) => key.bytes));
    const content = path.endsWith('.asc') ? armor(bytes) : bytes;
    // apt checks signatures as a user of its own, who must be able to read the file.
    const plan =
      bytes.length > 0 ? planWrite(file, content, { defaultMode: '0644', labelFrom: 'folder' }) : planRemove(file);
    return { ...plan, diff: undefined, finish: () => ({ isWritten: true }) };
  };
  const read = (host: ReadOnlyHost) => readFile(host, path, { content: true, follow: true });
  return converge({ read, decide }, undefined, context);
}

/** The edit that adds keys, in place of their older copies. */
export const adding =
  (added: readonly PublicKey[]) =>
  (keys: readonly PublicKey[]): PublicKey[] => {
    const isCopy = (a: PublicKey, b: PublicKey) => a.fingerprints[0] === b.fingerprints[0];
    const kept = keys.map((key) => added.find((other) => isCopy(key, other)) ?? key);
    return [...kept, ...added.filter((key) => !kept.includes(key))];
  };

/** HKP is plain HTTP. A server may answer with any keys it likes, so only the one that was asked for is kept. */
export async function fetchFromKeyserver(server: string, id: string, validateCerts: boolean, context: TaskContext) {
  const [, scheme = 'hkp', address = ''] = /^(?:(\w+):\/\/)?([^/]*)/.exec(server) ?? [];
  const port = scheme === 'hkp' && !/:\d+$/.test(address) ? ':11371' : '';
  const origin = `${scheme.replace('hkp', 'http')}://${address}${port}`;
  const data = await readSource(`${origin}/pks/lookup?op=get&options=mr&search=0x${id}`, validateCerts, context);
  const key = parseKeys(data, `the answer of ${server}`).find((key) => hasId(key, id));
  if (!key) throw new ModuleFailure(`Key ${id} not found on keyserver ${server}`);
  return key;
}
