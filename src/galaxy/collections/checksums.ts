import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { dictAt, listAt, readDict, textAt } from '../data.ts';
import { isInside } from '../folders.ts';
import { FILE_LIST, MANIFEST } from './metadata.ts';

export const sha256Of = (path: string): string => createHash('sha256').update(readFileSync(path)).digest('hex');

/** The files of a built collection that are missing, or differ from what its manifest says. */
export function alteredFiles(folder: string): string[] {
  const listing = dictAt(readDict(join(folder, MANIFEST)), 'file_manifest_file');
  const files = listAt(readDict(join(folder, FILE_LIST)), 'files').filter((file) => textAt(file, 'ftype') === 'file');
  return [listing, ...files].flatMap((entry) => {
    const name = textAt(entry, 'name') ?? FILE_LIST;
    const path = join(folder, name);
    const isThere = isInside(folder, path) && statSync(path, { throwIfNoEntry: false })?.isFile();
    return isThere && sha256Of(path) === textAt(entry, 'chksum_sha256') ? [] : [name];
  });
}
