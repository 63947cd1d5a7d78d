import { type Dirent, readdirSync, readFileSync, statSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { FettleError, messageOf } from './diagnostic.ts';

/** A folder's entries in order of name. One that is not there, or may not be read, has none. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}

export function isFolder(path: string): boolean {
  return kindOf(path) === 'folder';
}

export function isFile(path: string): boolean {
  return kindOf(path) === 'file';
}

function kindOf(path: string): 'file' | 'folder' | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats && (stats.isDirectory() ? 'folder' : 'file');
  } catch {
    return undefined; // a file where a folder should be, or one that may not be entered
  }
}

/** Reads a file that a user named. */
export const readWhole = (path: string): Buffer => explainFailure(path, () => readFileSync(path));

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
