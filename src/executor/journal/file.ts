import {
  closeSync,
  constants,
  fchmodSync,
  fdatasyncSync,
  fstatSync,
  ftruncateSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  realpathSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { FettleError, messageOf } from '../../diagnostics/diagnostic.ts';
import { shellQuote } from '../../formats/shlex.ts';
import { lock } from './lock.ts';

const { O_APPEND, O_CREAT, O_NOFOLLOW, O_RDWR } = constants;
const PRIVATE = 0o600;
const NEWLINE = 10;
/** The most that Node reads at once. */
const LARGEST = 2 ** 31 - 1;

/** A file of lines that one run at a time adds to. A line counts once its end is there. */
export class JournalFile {
  #size = 0;
  /** Once a write has failed, the file may end in half a line, and nothing more can follow. */
  #failure: FettleError | undefined;
  #nextSync: Promise<void> | undefined;

  private constructor(
    readonly path: string,
    private readonly descriptor: number,
    private readonly unlock: () => void,
  ) {}

  static async open(path: string, { create }: { create: boolean }): Promise<JournalFile> {
    let descriptor: number | undefined;
    try {
      if (create) mkdirSync(dirname(path), { recursive: true });
      descriptor = openSync(ownFile(path), O_RDWR | O_APPEND | O_NOFOLLOW | (create ? O_CREAT : 0), PRIVATE);
      // It may have been replaced in between.
      checkIsOwnFile(fstatSync(descriptor));
      const unlock = await lock(descriptor, path);
      if (unlock) return new JournalFile(path, descriptor, unlock);
      throw inUse(path);
    } catch (error) {
      if (descriptor !== undefined) closeSync(descriptor);
      throw error instanceof FettleError ? error : unusable(path, messageOf(error));
    }
  }

  /** `rest` is what follows the last whole line. */
  read(): { lines: string[]; rest: string } {
    if (fstatSync(this.descriptor).size > LARGEST) throw unusable(this.path, 'it is larger than 2 GB');
    const bytes = readFileSync(this.descriptor);
    const lines: string[] = [];
    for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, this.#size)) {
      lines.push(bytes.toString('utf8', this.#size, end).trim());
      this.#size = end + 1;
    }
    return { lines, rest: bytes.toString('utf8', this.#size, this.#size + 100) };
  }

  /** Comes between reading and adding. It drops half a line, or with `isEmptied` all of them. */
  takeOver({ isEmptied }: { isEmptied: boolean }): void {
    if (isEmptied) this.#size = 0;
    this.#guard(() => {
      fchmodSync(this.descriptor, PRIVATE);
      ftruncateSync(this.descriptor, this.#size);
    });
  }

  append(line: string): void {
    const bytes = Buffer.from(`${line}\n`);
    this.#guard(() => {
      // The lock does not reach another machine or container.
      if (fstatSync(this.descriptor).size !== this.#size) throw inUse(this.path);
      writeFileSync(this.descriptor, bytes);
    });
    this.#size += bytes.length;
  }

  /** Resolves when all that was added is on the disk. Hosts that ask at the same time share the wait. */
  sync(): Promise<void> {
    this.#nextSync ??= nextTurn().then(() => {
      this.#nextSync = undefined;
      this.syncNow();
    });
    return this.#nextSync;
  }

  syncNow(): void {
    this.#guard(() => fdatasyncSync(this.descriptor));
  }

  close(): void {
    this.unlock();
    closeSync(this.descriptor);
  }

  #guard(write: () => void): void {
    if (this.#failure) throw this.#failure;
    try {
      write();
    } catch (error) {
      this.#failure = error instanceof FettleError ? error : unwritable(this.path, error);
      throw this.#failure;
    }
  }
}

/** Where the journal really is. A link is followed only if the user made it, and only to a file that is there. */
function ownFile(path: string): string {
  const found = lstatSync(path, { throwIfNoEntry: false });
  if (found?.isSymbolicLink() && isOwn(found)) return ownFile(realpathSync(path));
  if (found) checkIsOwnFile(found);
  return path;
}

const isOwn = ({ uid }: Stats) => uid === process.getuid?.();

function checkIsOwnFile(found: Stats): void {
  if (!isOwn(found)) throw new Error('it belongs to another user');
  if (!found.isFile()) throw new Error('it is not a regular file');
}

const unusable = (path: string, cause: string) =>
  new FettleError({ code: 'journal-unusable', summary: `cannot open the journal ${path}: ${cause}` });

const unwritable = (path: string, error: unknown) =>
  new FettleError({
    code: 'journal-unwritable',
    summary: `the run stops, as it cannot write to its journal ${path}: ${messageOf(error)}`,
    hint: `once that is mended, carry on with --resume ${shellQuote(path)}`,
  });

const inUse = (path: string) =>
  new FettleError({ code: 'journal-in-use', summary: `another run is using the journal ${path}` });
