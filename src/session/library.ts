import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { KORN_SHELL_SET_UP } from './korn.ts';

// The host's side of the protocol, which docs/connections.md describes. It must run on any POSIX sh, and each fork
// there is paid by every task. Descriptors 7, 8 and 9 are the channel's input, output and errors; no script or
// command inherits them. Names start with _f so that they stay clear of scripts' own.
const PARTS = ['basics', 'locale', 'hello', 'scripts', 'commands'];

/** A file of the shell folder, which the build copies to beside the bundle, without its comments and indentation. */
export function shellFile(name: string): string {
  return readFileSync(join(import.meta.dirname, 'shell', `${name}.sh`), 'utf8').replace(/^\s*(#.*\n\s*)*/gm, '');
}

let library: string | undefined;

/** One braced group, so that none of it runs if it is cut short. */
export function shellLibrary(): string {
  library ??= `{ ${KORN_SHELL_SET_UP}\n${PARTS.map(shellFile).join('')}}\n`;
  return library;
}
