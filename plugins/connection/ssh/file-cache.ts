import { readFileSync, type Stats, statSync } from 'node:fs';

const UNREADABLE = ['EACCES', 'ELOOP', 'ENAMETOOLONG', 'ENOENT', 'ENOTDIR', 'EPERM'];

const versionOf = ({ ino, size, ctimeMs }: Stats) => `${ino} ${size} ${ctimeMs}`;

/** Parses each file once, and again only if it changes: a play may write keys or known_hosts before it connects. */
export class FileCache<T> {
  readonly #known = new Map<string, { version: string; value: T }>();

  constructor(private readonly parse: (text: string, path: string, stats: Stats) => T) {}

  /** Undefined when the file cannot be read, which ssh passes over too. */
  get(path: string): T | undefined {
    const stats = unlessUnreadable(() => statSync(path, { throwIfNoEntry: false }));
    if (!stats?.isFile()) return undefined;
    const known = this.#known.get(path);
    if (known?.version === versionOf(stats)) return known.value;
    const text = unlessUnreadable(() => readFileSync(path, 'utf8'));
    if (text === undefined) return undefined;
    const value = this.parse(text.replace(/^\ufeff/, ''), path, stats);
    this.#known.set(path, { version: versionOf(stats), value });
    return value;
  }

  /** The caller has made the same change to the file and to its value. */
  stillCurrent(path: string): void {
    const known = this.#known.get(path);
    if (known) known.version = versionOf(statSync(path));
  }
}

function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Error && 'code' in error && UNREADABLE.includes(String(error.code))) return undefined;
    throw error;
  }
}
