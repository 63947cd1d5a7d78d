import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readDict, textAt } from '../shared/data.ts';
import { namesIn } from '../shared/folders.ts';

export const INSTALL_INFO = 'meta/.galaxy_install_info';

/** The file in a role's meta folder, under either extension. */
export function metaFile(role: string, name = 'main'): string | undefined {
  return ['yml', 'yaml'].map((extension) => join(role, 'meta', `${name}.${extension}`)).find(existsSync);
}

export const installedVersion = (role: string): string | undefined =>
  textAt(readDict(join(role, INSTALL_INFO)), 'version');

export const rolesIn = (folder: string): string[] => namesIn(folder).filter((name) => metaFile(join(folder, name)));
