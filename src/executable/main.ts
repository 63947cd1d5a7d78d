// The program inside the single executable. It unpacks the package's files, and starts them as bin/ does.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { getRawAsset } from 'node:sea';
import { runInThisContext } from 'node:vm';
import { messageOf } from '../diagnostics/diagnostic.ts';
import { commandLineOf } from './command-line.ts';
import { type Contents, unpack } from './unpack.ts';

/** The build puts it in. */
declare const CONTENTS: Contents;

interface Launcher {
  load(name: string, cache?: string): { main(command: string, commandLine: readonly string[]): void };
}

function start(args: readonly string[]): void {
  const commandLine = commandLineOf(process.argv0, args);
  const folder = unpack(CONTENTS, (name) => new Uint8Array(getRawAsset(name) as ArrayBuffer));
  const launcher: Launcher = createRequire(process.execPath)(join(folder, 'dist/launcher.cjs'));
  process.argv[1] = process.execPath;
  const isAdHoc = /^(fettle|ansible)$/.test(commandLine[0] ?? '');
  launcher.load('fettle#cli', isAdHoc ? 'ad-hoc' : 'all').main('fettle', commandLine);
}

/** As `node -e CODE ARGS...` would, for the helper that fettle gives to the ssh program. */
function evaluate([, code = '', ...args]: readonly string[]): void {
  process.argv = [process.execPath, ...args];
  runInThisContext(`(require) => {${code}\n}`)(createRequire(process.execPath));
}

try {
  (process.env.FETTLE_AS_NODE ? evaluate : start)(process.argv.slice(2));
} catch (error) {
  console.error(`[ERROR]: fettle cannot unpack its files: ${messageOf(error)}`);
  console.error('Set XDG_CACHE_HOME or TMPDIR to a folder that has room and that you can write to.');
  process.exitCode = 1;
}
