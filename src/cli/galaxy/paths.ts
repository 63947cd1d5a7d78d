import type { Settings } from '../../config/settings.ts';
import { Collections, collectionRoot } from '../../playbook/collections.ts';

/** The folders of the -p flags. */
export function givenPaths({ paths = [] }: { paths?: readonly string[] }, { config }: Settings): string[] {
  return paths.flatMap((list) => list.split(':')).map((path) => config.path(path));
}

export const collectionRoots = (paths: readonly string[]): string[] => [...new Set(paths.map(collectionRoot))];

/** Where a run would look: the configured folders, then the one beside ansible-core. */
export const searchedRoots = (settings: Settings): string[] => collectionRoots(new Collections(settings).roots());
