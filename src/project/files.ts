import { isUtf8 } from 'node:buffer';
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import type { Settings } from '../config/settings.ts';
import type { ProjectFiles } from '../plugin/controller.ts';
import { ExitCode, FettleError, type Report, type SourceFile } from '../values/diagnostic.ts';
import { explainFailure, readWhole } from '../values/file-system.ts';
import type { Secrets } from '../values/secrets.ts';
import { bytesToText } from '../values/text.ts';
import { isDict, isList, type Value } from '../values/value.ts';
import { loadYaml } from '../values/yaml/load.ts';
import { isVault, type Keyring } from '../vault/keyring.ts';

/** Keys and keystores are smaller. Spelling out a whole archive for the masker would take gigabytes. */
const LARGEST_BINARY_SECRET = 1 << 20;

interface Cached {
  /** Tasks may write a file that a later task reads, so a cached one is used only while it is unchanged. */
  readonly version: string;
  readonly source: SourceFile;
  data?: Value;
}

export class FileLoader implements ProjectFiles {
  readonly #cache = new Map<string, Cached>();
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
    return this.#read(path).bytes;
  }

  readSource(path: string): SourceFile {
    return this.#cached(path).source;
  }

  readData(path: string): Value {
    const cached = this.#cached(path);
    if (cached.data === undefined) {
      cached.data = loadYaml(cached.source, { trusted: true, report: this.#reportDuplicateKey });
      if (cached.source.secret) this.secrets.add(cached.data);
      this.addAuthored(cached.data);
    }
    return cached.data;
  }

  isEncrypted(path: string): boolean {
    return explainFailure(path, () => {
      const descriptor = openSync(path, 'r');
      try {
        const start = Buffer.alloc(64);
        return isVault(start.subarray(0, readSync(descriptor, start)));
      } finally {
        closeSync(descriptor);
      }
    });
  }

  /** Notes data that the project's authors wrote somewhere other than in a data file, such as on the command line. */
  addAuthored(data: Value): void {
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
    const stored = readWhole(path);
    if (!isVault(stored)) return { bytes: stored, secret: false };
    const bytes = this.keyring.decrypt(stored, { file: { path, text: '', secret: true }, start: 0 });
    if (bytes.length <= LARGEST_BINARY_SECRET || isUtf8(bytes)) this.secrets.add(bytesToText(bytes).trim());
    return { bytes, secret: true };
  }
}
