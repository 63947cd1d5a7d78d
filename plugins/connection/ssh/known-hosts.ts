import { createHmac, randomBytes } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { FileCache } from './file-cache.ts';
import { matchesList } from './syntax.ts';
import { typeOfKey } from './wire-format.ts';

export interface KnownKey {
  readonly type: string;
  /** Base64. */
  readonly key: string;
  /** File and line. */
  readonly place: string;
  isFor(host: string): boolean;
}

const ENTRY = /^\s*(?:(@\S+)\s+)?([^\s#]\S*)\s+(\S+)\s+(\S+)/;
const hash = (host: string, salt: Buffer) => createHmac('sha1', salt).update(host).digest('base64');

function addTo<Key>(index: Map<Key, KnownKey[]>, key: Key, entry: KnownKey): void {
  const entries = index.get(key);
  if (entries) entries.push(entry);
  else index.set(key, [entry]);
}

/** One known_hosts file, indexed so that a large fleet does not test every host against every line. */
class KnownHostsFile {
  readonly byHost = new Map<string, KnownKey[]>();
  readonly withWildcards: KnownKey[] = [];
  /** Each of these costs an HMAC for each host that it is tested against. */
  readonly hashed: KnownKey[] = [];
  readonly hashedByKey = new Map<string, KnownKey[]>();
  readonly hashedTypes = new Set<string>();
  readonly revoked: KnownKey[] = [];
  readonly authorities: KnownKey[] = [];
  endsInNewline: boolean;
  #lines = 0;

  constructor(
    text: string,
    private readonly path: string,
  ) {
    this.endsInNewline = text === '' || text.endsWith('\n');
    if (text !== '') for (const line of text.replace(/\n$/, '').split('\n')) this.add(line);
  }

  add(line: string): void {
    const place = `${this.path}:${++this.#lines}`;
    const [, marker, hosts, type, key] = ENTRY.exec(line) ?? [];
    if (!hosts || !type || !key) return;
    const [, salt, digest] = /^\|1\|(.+)\|(.+)$/.exec(hosts) ?? [];
    const patterns = hosts.toLowerCase().split(',');
    const isFor = (host: string) =>
      salt ? hash(host, Buffer.from(salt, 'base64')) === digest : matchesList(host, patterns);
    const entry = { type, key, place, isFor };
    if (marker === '@revoked') this.revoked.push(entry);
    else if (marker === '@cert-authority') this.authorities.push(entry);
    else if (marker) return;
    else if (salt) {
      this.hashed.push(entry);
      this.hashedTypes.add(type);
      addTo(this.hashedByKey, key, entry);
    } else if (/[*?!]/.test(hosts)) this.withWildcards.push(entry);
    else for (const host of patterns) addTo(this.byHost, host, entry);
  }
}

export const createKnownHostsCache = () => new FileCache((text, path) => new KnownHostsFile(text, path));

/** What a list of known_hosts files says now. */
export class KnownHosts {
  readonly #files: KnownHostsFile[];

  constructor(
    private readonly cache: FileCache<KnownHostsFile>,
    paths: readonly string[],
  ) {
    this.#files = paths.flatMap((path) => cache.get(path) ?? []);
  }

  /** The types that the host's keys probably have, found without hashing. */
  likelyTypes(host: string): string[] {
    const plain = this.#plainKeys(host).map(({ type }) => type);
    return plain.length > 0 ? plain : this.#files.flatMap(({ hashedTypes }) => [...hashedTypes]);
  }

  keysOf(host: string): KnownKey[] {
    return [
      ...this.#plainKeys(host),
      ...this.#files.flatMap(({ hashed }) => hashed.filter(({ isFor }) => isFor(host))),
    ];
  }

  has(host: string, key: Buffer): boolean {
    const text = key.toString('base64');
    if (this.#plainKeys(host).some((known) => known.key === text)) return true;
    return this.#files.some(({ hashedByKey }) => hashedByKey.get(text)?.some(({ isFor }) => isFor(host)));
  }

  /** A revoked key is refused for every host, whatever names its line gives. */
  revocationOf(key: Buffer): KnownKey | undefined {
    const text = key.toString('base64');
    return this.#files.flatMap(({ revoked }) => revoked).find((known) => known.key === text);
  }

  hasAuthorityFor(host: string): boolean {
    return this.#files.some(({ authorities }) => authorities.some(({ isFor }) => isFor(host)));
  }

  remember(path: string, host: string, key: Buffer, hashName: boolean): void {
    const file = this.cache.get(path);
    const salt = randomBytes(20);
    const rest = `${typeOfKey(key)} ${key.toString('base64')}`;
    const name = hashName ? `|1|${salt.toString('base64')}|${hash(host, salt)}` : host;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    appendFileSync(path, `${file?.endsInNewline === false ? '\n' : ''}${name} ${rest}\n`);
    if (!file) return;
    file.add(`${host} ${rest}`);
    file.endsInNewline = true;
    this.cache.stillCurrent(path);
  }

  #plainKeys(host: string): KnownKey[] {
    return this.#files.flatMap(({ byHost, withWildcards }) => [
      ...(byHost.get(host) ?? []),
      ...withWildcards.filter(({ isFor }) => isFor(host)),
    ]);
  }
}
