import { statSync } from 'node:fs';
import type { Settings } from '../config/settings.ts';
import { ExitCode, FettleError, type Report, type SourceFile, unlessRefused } from '../diagnostics/diagnostic.ts';
import { loadYaml } from '../formats/yaml/load.ts';
import { getOrAdd } from '../helpers/memoize.ts';
import { chunksOf, explainFailure, readWhole, statusOf } from '../machine/file-system.ts';
import type { ProjectFiles } from '../plugin/controller.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { effectGuard } from '../template/runtime/settle.ts';
import { bytesToText, textToBytes } from '../text/bytes.ts';
import { Vaulted } from '../values/deferred.ts';
import { isDict, isList, type Value } from '../values/value.ts';
import { isVault } from '../vault/envelope.ts';
import type { Keyring } from '../vault/keyring.ts';

const LARGEST_READ_WHOLE = 1 << 20;

/** Few files do, and only their data is searched. */
const MAY_NAME_SECRETS = /!vault|ansible_\w*(?:pass|private_key)/;

interface Cached {
  /** Tasks may write a file that a later task reads, so a cached one is used only while it is unchanged. */
  readonly version: string;
  readonly source: SourceFile;
  data?: Value;
  /** Of a vault that is read only as data, the names of the variables are no secret. */
  isTextMasked?: boolean;
}

export class FileLoader implements ProjectFiles {
  readonly #cache = new Map<string, Cached>();
  readonly #plaintexts = new Map<string, string>();
  readonly #authored = new Set<string>();
  readonly #notYetIndexed: Value[] = [];

  constructor(
    private readonly keyring: Keyring,
    private readonly secrets: Secrets,
    private readonly report: Report,
    private readonly onDuplicateKey: Settings['duplicateDictKey'] = 'warn',
  ) {}

  readonly #reportDuplicateKey: Report = (diagnostic) => {
    if (this.onDuplicateKey === 'error') throw new FettleError(diagnostic, ExitCode.parseError);
    if (this.onDuplicateKey === 'warn') this.report(diagnostic);
  };

  readBytes(path: string): Buffer {
    const { bytes, secret } = this.#read(path);
    if (secret) this.secrets.addFile(bytes);
    return bytes;
  }

  readSource(path: string): SourceFile {
    const cached = this.#cached(path);
    if (cached.source.secret && !cached.isTextMasked) this.secrets.addFile(textToBytes(cached.source.text));
    cached.isTextMasked = true;
    return cached.source;
  }

  readData(path: string): Value {
    const cached = this.#cached(path);
    if (cached.data === undefined) {
      const mayNameSecrets = MAY_NAME_SECRETS.test(cached.source.text);
      if (mayNameSecrets) effectGuard()?.({ kind: 'notice', name: path });
      cached.data = loadYaml(cached.source, { trusted: true, report: this.#reportDuplicateKey });
      if (cached.source.secret) this.secrets.addVariables(cached.data);
      if (mayNameSecrets) this.#noteSecrets(cached.data);
      this.#notYetIndexed.push(cached.data);
    }
    return cached.data;
  }

  /** Undefined if `decrypt` has nothing slow left to do. */
  prepareToDecrypt({ source }: Vaulted): Promise<void> | undefined {
    return this.#plaintexts.has(source) ? undefined : this.keyring.prepare(source);
  }

  /** The paths of the files that have been read as text or as data. */
  paths(): string[] {
    return [...this.#cache.keys()];
  }

  /** The paths of the files that have been read as data. */
  dataFiles(): string[] {
    return [...this.#cache].filter(([, { data }]) => data !== undefined).map(([path]) => path);
  }

  decrypt({ source, span }: Vaulted): string {
    return getOrAdd(this.#plaintexts, source, () => {
      const text = bytesToText(this.keyring.decrypt(source, span));
      this.secrets.add(text.trim());
      return text;
    });
  }

  isEncrypted(path: string): boolean {
    const [start = ''] = chunksOf(path, 64);
    return isVault(start);
  }

  /** Notes data that the project's authors wrote somewhere other than in a data file, such as on the command line. */
  addAuthored(data: Value): void {
    this.#noteSecrets(data);
    this.#notYetIndexed.push(data);
  }

  /** Few runs ever ask, so the strings are collected only then. */
  isAuthored(text: string): boolean {
    for (let value = this.#notYetIndexed.pop(); value !== undefined; value = this.#notYetIndexed.pop()) {
      if (typeof value === 'string') this.#authored.add(value);
      else if (isList(value) || isDict(value)) for (const item of value.values()) this.#notYetIndexed.push(item);
    }
    return this.#authored.has(text);
  }

  /** Password variables and `!vault` values are secrets even if no task reads them. */
  #noteSecrets(data: Value): void {
    const values = new Set([data]);
    for (const value of values) {
      // A run need not have the password of a value that it does not use.
      if (value instanceof Vaulted) this.secrets.addLater(() => unlessRefused(() => this.decrypt(value)));
      if (isDict(value)) this.secrets.addPasswordVariables(value);
      if (!isList(value) && !isDict(value)) continue;
      for (const item of value.values()) if (typeof item === 'object') values.add(item);
    }
  }

  #cached(path: string): Cached {
    const { ino, size, ctimeMs } = explainFailure(path, () => statSync(path));
    const version = `${ino} ${size} ${ctimeMs}`;
    let cached = this.#cache.get(path);
    if (cached?.version !== version) {
      const { bytes, secret } = this.#read(path);
      cached = { version, source: { path, text: bytesToText(bytes), secret } };
      this.#cache.set(path, cached);
    }
    return cached;
  }

  #read(path: string): { bytes: Buffer; secret: boolean } {
    const status = statusOf(path);
    // A pipe, such as /dev/stdin, can be read only once.
    if (status && !status.isFile()) effectGuard()?.({ kind: 'lookup', name: 'file' });
    const isLargeVault = (status?.size ?? 0) > LARGEST_READ_WHOLE && this.isEncrypted(path);
    const stored = isLargeVault ? undefined : readWhole(path);
    if (stored && !isVault(stored)) return { bytes: stored, secret: false };
    effectGuard()?.({ kind: 'notice', name: path });
    const bytes = this.keyring.decrypt(stored ?? chunksOf(path), { file: { path, text: '', secret: true }, start: 0 });
    return { bytes, secret: true };
  }
}
