import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { splitLines } from 'fettle/internal';
import { FileCache } from './file-cache.ts';
import { type Entry, hashName, isAbout, isHashed, parseEntry } from './known-hosts-format.ts';
import { typeOfKey } from './wire-format.ts';

export interface KnownKey extends Entry {
  /** File and line. */
  readonly place: string;
}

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
    for (const line of splitLines(text, 'unix')) this.add(line);
  }

  add(line: string): void {
    const place = `${this.path}:${++this.#lines}`;
    const parsed = parseEntry(line);
    if (!parsed) return;
    const entry = { ...parsed, place };
    const { marker, hosts } = entry;
    if (marker === '@revoked') this.revoked.push(entry);
    else if (marker === '@cert-authority') this.authorities.push(entry);
    else if (marker) return;
    else if (isHashed(entry)) {
      this.hashed.push(entry);
      this.hashedTypes.add(entry.type);
      addTo(this.hashedByKey, entry.data, entry);
    } else if (/[*?!]/.test(hosts)) this.withWildcards.push(entry);
    else for (const host of hosts.toLowerCase().split(',')) addTo(this.byHost, host, entry);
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
      ...this.#files.flatMap(({ hashed }) => hashed.filter((known) => isAbout(known, host))),
    ];
  }

  has(host: string, key: Buffer): boolean {
    const text = key.toString('base64');
    if (this.#plainKeys(host).some((known) => known.data === text)) return true;
    return this.#files.some(({ hashedByKey }) => hashedByKey.get(text)?.some((known) => isAbout(known, host)));
  }

  /** A revoked key is refused for every host, whatever names its line gives. */
  revocationOf(key: Buffer): KnownKey | undefined {
    const text = key.toString('base64');
    return this.#files.flatMap(({ revoked }) => revoked).find((known) => known.data === text);
  }

  hasAuthorityFor(host: string): boolean {
    return this.#files.some(({ authorities }) => authorities.some((known) => isAbout(known, host)));
  }

  remember(path: string, host: string, key: Buffer, hashes: boolean): void {
    const file = this.cache.get(path);
    const rest = `${typeOfKey(key)} ${key.toString('base64')}`;
    const name = hashes ? hashName(host) : host;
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
      ...withWildcards.filter((known) => isAbout(known, host)),
    ]);
  }
}
