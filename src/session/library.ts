import { readFileSync } from 'node:fs';
import { join } from 'node:path';

// The host's side of the protocol, which docs/connections.md describes. It must run on any POSIX sh, and each fork
// there is paid by every task. Descriptors 7, 8 and 9 are the channel's input, output and errors; no script or
// command inherits them. Names start with _f_, for fettle, so that they stay clear of scripts' own.
const PARTS = ['korn', 'basics', 'locale', 'hello', 'scripts', 'commands'];

const files = new Map<string, string>();

/** `shell/NAME.sh` in `folder`, without its comments and indentation. The build copies it to beside the bundle. */
export function shellFile(name: string, folder = import.meta.dirname): string {
  const path = join(folder, 'shell', `${name}.sh`);
  const code = files.get(path) ?? readFileSync(path, 'utf8').replace(/^\s*(#.*\n\s*)*/gm, '');
  files.set(path, code);
  return code;
}

/** The bodies of a file that holds only functions, by their names. Those begin with `fettle_`. */
export function functionsIn(name: string, folder: string): Map<string, string> {
  const definitions = shellFile(name, folder).split(/^(?=fettle_\w+\(\))/m);
  return new Map(definitions.map((code) => [code.slice(0, code.indexOf('(')), code.slice(code.indexOf('{') + 2, -3)]));
}

/** One braced group, so that none of it runs if it is cut short. */
export const shellLibrary = (): string => `{ ${PARTS.map((name) => shellFile(name)).join('')}}\n`;
