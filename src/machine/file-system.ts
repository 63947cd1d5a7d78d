import {
  closeSync,
  type Dirent,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  type Stats,
  statSync,
} from 'node:fs';
import { isAbsolute, relative } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { FettleError, messageOf } from '../diagnostics/diagnostic.ts';
import { unlessItFails } from '../helpers/unless-it-fails.ts';

/** A folder's entries in order of name. One that is not there, or may not be read, has none. */
export function entriesOf(folder: string): Dirent[] {
  const entries = unlessItFails(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** As to Python's os.path, a file that cannot be reached for any reason is not there. */
export function statusOf(path: string, { follow = true } = {}): Stats | undefined {
  return unlessItFails(() => (follow ? statSync : lstatSync)(path, { throwIfNoEntry: false }));
}

/** By their names alone: links are not followed. */
export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== '..' && !route.startsWith('../') && !isAbsolute(route);
}

export function isFolder(path: string): boolean {
  return statusOf(path)?.isDirectory() === true;
}

/** Anything but a folder, so a pipe such as /dev/stdin counts. */
export function isFile(path: string): boolean {
  return statusOf(path)?.isDirectory() === false;
}

/** Reads a file that a user named. */
export const readWhole = (path: string): Buffer => explainFailure(path, () => readFileSync(path));

/** Reads a file a part at a time. Each chunk is overwritten by the next. */
export function* chunksOf(path: string, size = 1 << 16): Generator<Buffer> {
  const descriptor = explainFailure(path, () => openSync(path, 'r'));
  try {
    const buffer = Buffer.allocUnsafe(size);
    const read = () => explainFailure(path, () => readSync(descriptor, buffer));
    for (let length = read(); length > 0; length = read()) yield buffer.subarray(0, length);
  } finally {
    closeSync(descriptor);
  }
}

/** Turns a failure to read `path` into an error that says so in plain words. */
export function explainFailure<T>(path: string, access: () => T): T {
  try {
    return access();
  } catch (error) {
    const { errno = 0, code } = error as NodeJS.ErrnoException;
    const reason = code === 'EISDIR' ? 'it is a folder' : getSystemErrorMap().get(errno)?.[1];
    throw new FettleError({
      code: code === 'ENOENT' ? 'file-not-found' : 'file-unreadable',
      summary: `cannot read ${path}: ${reason ?? messageOf(error)}`,
    });
  }
}
