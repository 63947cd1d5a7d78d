import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isInside } from '../../machine/file-system.ts';
import { dictAt, listAt, readDict, textAt } from '../shared/data.ts';
import { pathsIn } from '../shared/folders.ts';
import { FILE_LIST, MANIFEST } from './metadata.ts';

export const sha256Of = (path: string): string => createHash('sha256').update(readFileSync(path)).digest('hex');

/** The files of a built collection that are missing, or differ from what its manifest says. */
export function alteredFiles(folder: string): string[] {
  const listing = dictAt(readDict(join(folder, MANIFEST)), 'file_manifest_file');
  const files = entriesOf(folder).filter((file) => textAt(file, 'ftype') === 'file');
  return [listing, ...files].flatMap((entry) => {
    const name = textAt(entry, 'name') ?? FILE_LIST;
    const path = join(folder, name);
    const isThere = isInside(folder, path) && statSync(path, { throwIfNoEntry: false })?.isFile();
    return isThere && sha256Of(path) === textAt(entry, 'chksum_sha256') ? [] : [name];
  });
}

/** What a built collection holds that its manifest does not list. */
export function unlistedFiles(folder: string): string[] {
  const listed = new Set([MANIFEST, FILE_LIST, ...entriesOf(folder).map((entry) => textAt(entry, 'name'))]);
  return pathsIn(folder).filter((path) => !listed.has(path));
}

const entriesOf = (folder: string) => listAt(readDict(join(folder, FILE_LIST)), 'files');
