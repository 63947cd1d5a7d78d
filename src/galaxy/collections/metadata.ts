import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { str } from '../../values/repr.ts';
import type { Dict } from '../../values/value.ts';
import { dictAt, readDict, textAt } from '../shared/data.ts';
import { namesIn } from '../shared/folders.ts';
import { galaxyError } from '../shared/workshop.ts';
import { COLLECTION_NAME } from './requirement.ts';

export const MANIFEST = 'MANIFEST.json';
export const FILE_LIST = 'FILES.json';
export const SOURCE_METADATA = 'galaxy.yml';

export interface CollectionInfo {
  /** `namespace.name`. */
  readonly name: string;
  /** `*` when it is not known. */
  readonly version: string;
  /** A range of versions for each collection that it needs. */
  readonly dependencies: ReadonlyMap<string, string>;
}

export interface InstalledCollection extends CollectionInfo {
  readonly folder: string;
}

export const isBuilt = (folder: string): boolean => existsSync(join(folder, MANIFEST));
export const isCollection = (folder: string): boolean => isBuilt(folder) || existsSync(join(folder, SOURCE_METADATA));

export function readInfo(folder: string): CollectionInfo {
  const metadata = readMetadata(folder);
  const name = `${textAt(metadata, 'namespace') ?? ''}.${textAt(metadata, 'name') ?? ''}`;
  if (COLLECTION_NAME.test(name)) return { name, ...versionAndDependencies(metadata) };
  throw galaxyError('bad-metadata', `"${name}" is not a valid namespace and name for a collection`);
}

export function versionAndDependencies(metadata: Dict): Omit<CollectionInfo, 'name'> {
  const needs = Array.from(
    dictAt(metadata, 'dependencies'),
    ([name, range]) => [str(name), str(range ?? '*')] as const,
  );
  return { version: textAt(metadata, 'version') ?? '*', dependencies: new Map(needs) };
}

/** The collections in an `ansible_collections` folder. */
export function collectionsIn(root: string): InstalledCollection[] {
  return namesIn(root).flatMap((namespace) =>
    namesIn(join(root, namespace)).flatMap((own) => {
      const [name, folder] = [`${namespace}.${own}`, join(root, namespace, own)];
      const isOne = COLLECTION_NAME.test(name) && own !== '__pycache__' && namesIn(folder).length > 0;
      return isOne ? [{ name, folder, ...versionAndDependencies(readMetadata(folder)) }] : [];
    }),
  );
}

function readMetadata(folder: string): Dict {
  if (!isBuilt(folder)) return readDict(join(folder, SOURCE_METADATA));
  return dictAt(readDict(join(folder, MANIFEST)), 'collection_info');
}
