import { readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { unlessItFails } from '../helpers/unless-it-fails.ts';
import { entriesOf, isFolder } from '../machine/file-system.ts';
import type { PluginKind } from '../plugin/kinds.ts';

export interface PluginFile {
  readonly path: string;
  /** Its name without the extension; in a collection's subfolder, `folder.name`. */
  readonly name: string;
  readonly collection?: string;
  /** It runs in place of a built-in module, which has done the work of its action plugin. */
  readonly isFallback?: boolean;
}

/** A file of these kinds holds any number of plugins, under names of its choosing. */
export const holdsMany = (kind: PluginKind): boolean => kind === 'filter' || kind === 'test';

export const JAVASCRIPT = ['.ts', '.mts', '.js', '.mjs', '.cjs'];
/** Beside a module lie its documentation, its utilities and editors' leavings. */
const NEVER_A_MODULE = /(\.(ya?ml|json|md|rst|txt|ini|psm1|cs|pyc|pyo|bak|orig|swp|retry|d\.ts)|~)$/;

function isPlugin(kind: PluginKind, name: string): boolean {
  if (name.startsWith('.') || name.startsWith('__') || NEVER_A_MODULE.test(name)) return false;
  return kind === 'module' || [...JAVASCRIPT, '.py'].includes(extname(name));
}

/** Of two files with one name, fettle's own language comes first, so a plugin and its port can lie side by side. */
const preference = ({ path }: PluginFile) => (JAVASCRIPT.includes(extname(path)) ? 0 : extname(path) === '.py' ? 1 : 2);

export const isForWindows = ({ path }: PluginFile): boolean => path.endsWith('.ps1');

/** Where a module's version for Windows is, if it has one. */
export const windowsPathOf = ({ path }: PluginFile): string => path.replace(/(\.\w+)?$/, '.ps1');

/** The plugins in a folder, then those in its subfolders. */
export function pluginFilesIn(
  folder: string,
  kind: PluginKind,
  collection?: string,
  prefix = '',
  depth = 4,
): PluginFile[] {
  const own: PluginFile[] = [];
  const nested: PluginFile[] = [];
  for (const entry of entriesOf(folder)) {
    const path = join(folder, entry.name);
    if (!(entry.isSymbolicLink() ? isFolder(path) : entry.isDirectory())) {
      if (isPlugin(kind, entry.name)) own.push({ path, name: prefix + entry.name.replace(/\.\w+$/, ''), collection });
    } else if (depth > 0 && (collection || kind === 'module') && !/^(\.|__|node_modules$)/.test(entry.name)) {
      nested.push(...pluginFilesIn(path, kind, collection, collection ? `${prefix}${entry.name}.` : '', depth - 1));
    }
  }
  // A module's version for Windows is found through the other, if there is one.
  const others = new Set(own.filter((file) => !isForWindows(file)).map(({ name }) => name));
  const listed = own.filter((file) => !(isForWindows(file) && others.has(file.name)));
  return [...listed.sort((a, b) => preference(a) - preference(b)), ...nested];
}

/** Whether a file of filters or tests may define a name. Looking is much cheaper than starting Python to ask. */
export function mentions({ path, name: fileName }: PluginFile, name: string): boolean {
  if (fileName === name) return true;
  const asKey = extname(path) === '.py' ? `['"]${name}['"]|\\b${name}\\s*=[^=]|def ${name}\\b` : `\\b${name}\\b`;
  return /^\w+$/.test(name) && new RegExp(asKey).test(readFileSync(path, 'utf8'));
}

/** Python is not started only to learn that a plugin must be enabled, if its source says so. */
export function pythonSourceMatches(file: PluginFile | undefined, pattern: RegExp): boolean {
  return (
    file?.path.endsWith('.py') === true && pattern.test(unlessItFails(() => readFileSync(file.path, 'utf8')) ?? '')
  );
}
