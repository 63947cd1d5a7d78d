import { readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { FettleError } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import { isFile, isFolder } from '../machine/file-system.ts';
import { splitQualified } from './collections.ts';
import type { Located } from './fields.ts';
import type { Lineage } from './lineage.ts';
import type { LoadContext } from './load-context.ts';
import type { RoleLocation } from './role.ts';

/** Collections first, then roles/ beside the playbook, `roles_path`, beside the asking role, and the playbook's folder. */
export function findRole(
  wanted: Located<string>,
  playFolder: string,
  asker: Lineage,
  context: LoadContext,
): RoleLocation {
  const name = wanted.value;
  const inCollection = findInCollections(name, asker.collections, context);
  if (inCollection) return inCollection;
  const beside = asker.role ? [dirname(asker.role.path)] : [];
  const folders = [...new Set([join(playFolder, 'roles'), ...context.settings.rolesPath, ...beside, playFolder])];
  const path = folders.map((folder) => context.settings.config.path(name, folder)).find(isFolder);
  // Ansible follows links to a role, unless it is in a collection.
  if (path) return { name, shortName: name, path: realpathSync(path) };
  if (isFolder(name))
    return { name: basename(resolve(name)), shortName: basename(resolve(name)), path: realpathSync(name) };
  throw new FettleError({
    code: 'role-not-found',
    summary: `the role "${name}" was not found in ${folders.join(', ')}`,
    span: wanted.span,
    hint:
      didYouMean(
        name,
        folders.filter(isFolder).flatMap((folder) => readdirSync(folder)),
      ) ?? 'install it with fettle-galaxy, or add its folder to roles_path',
  });
}

function findInCollections(name: string, searched: readonly string[], context: LoadContext): RoleLocation | undefined {
  const qualified = splitQualified(name);
  for (const { collection, rest } of qualified
    ? [qualified]
    : searched.map((collection) => ({ collection, rest: name }))) {
    const folder = context.collections.find(collection);
    const path = folder && join(folder, 'roles', ...rest.split('.'));
    if (path && isFolder(path)) return { name: `${collection}.${rest}`, shortName: rest, path, collection };
  }
  return undefined;
}

const EXTENSIONS = ['.yml', '.yaml', '.json'];

/** A role's `main` file in one of its folders, or the one asked for instead, whose extension may be left out. */
export function findRoleFile(folder: string, entry: string | undefined, accept = isFile): string | undefined {
  const endings = entry === undefined ? [...EXTENSIONS, ''] : ['', ...EXTENSIONS];
  return endings.map((ending) => resolve(folder, (entry ?? 'main') + ending)).find(accept);
}

/** `defaults/main` and `vars/main` may be folders of files, which load in order of name. */
export function dataFilesUnder(path: string): string[] {
  if (!isFolder(path)) return [path];
  const names = readdirSync(path).filter((name) => !name.startsWith('.') && !name.endsWith('~'));
  return names
    .sort()
    .filter((name) => !name.includes('.') || EXTENSIONS.some((ending) => name.endsWith(ending)))
    .flatMap((name) => dataFilesUnder(join(path, name)));
}
