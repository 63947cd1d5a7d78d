import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { FettleError } from '../diagnostics/diagnostic.ts';
import { expandUser } from '../machine/expand-path.ts';
import type { ControllerFile } from './traits.ts';

/** The file that the value of a module's option names. */
export const fileNameIn = (text: string, { isFirstWord }: ControllerFile): string =>
  isFirstWord ? (/^\s*(?:"([^"]*)|'([^']*)|(\S*))/.exec(text)?.slice(1).join('') ?? '') : text.trim();

/** Where `name` may lie, best first. Paths are not normalised: `..` follows links, and a final slash has a meaning. */
function candidates(searchPath: readonly string[], folder: string, name: string): string[] {
  const path = expandUser(name, process.env);
  if (isAbsolute(path)) return [path];
  const inFolder = name.split('/')[0] !== folder;
  return searchPath.flatMap((base) =>
    inFolder ? [`${base}/${folder}/${name}`, `${base}/${name}`] : [`${base}/${name}`],
  );
}

/** A controller file or folder, looked for in each place of `searchPath`: first under `folder`, then directly. */
export function searchFile(searchPath: readonly string[], folder: string, name: string): string | undefined {
  return candidates(searchPath, folder, name).find((path) => existsSync(path));
}

/** As `searchFile`, but fails, saying where it looked. */
export function findFile(searchPath: readonly string[], folder: string, name: string): string {
  const path = name === '' ? undefined : searchFile(searchPath, folder, name);
  if (path !== undefined) return path;
  throw new FettleError({
    code: 'file-not-found',
    summary: `Could not find or access '${name}' on the controller`,
    hint: `it was looked for at ${candidates(searchPath, folder, name).join(', ')}`,
  });
}
