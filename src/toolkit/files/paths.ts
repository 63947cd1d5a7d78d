import { posix } from 'node:path';
import { expandVariables } from '../../plugin/options/expand-path.ts';
import type { Platform } from '../../session/host.ts';

/** A path that no program takes for an option. */
export const operand = (path: string): string => (path.startsWith('-') ? `./${path}` : path);

/** Joins without tidying, as Python does: dropping `..` would be wrong after a symbolic link. */
export function joinPath(folder: string, name: string): string {
  if (name.startsWith('/') || folder === '') return name;
  return folder.endsWith('/') ? folder + name : `${folder}/${name}`;
}

export const absolute = (path: string, { cwd }: Platform): string => joinPath(cwd, path);

export const withoutEndSlash = (path: string): string => path.replace(/(?<=[^/])\/+$/, '');

export const parentOf = (path: string): string => posix.dirname(path);
export const nameOf = (path: string): string => posix.basename(path);

/** What Ansible expands in each word of a command that no shell reads: variables, and a leading `~`. */
export const expandWord = (word: string, env: Platform['env']): string =>
  expandVariables(word, env).replace(/^~(?=\/|$)/, () => env.get('HOME') ?? '~');
