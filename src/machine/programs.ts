import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { FettleError } from '../diagnostics/diagnostic.ts';
import type { Environment } from './expand-path.ts';
import { withoutInherited } from './inherited-descriptors.ts';

const ANY_EXECUTE_BIT = 0o111;
/** `#!`, ELF and Mach-O. */
const PROGRAM_START = /^(?:#!|\x7fELF|\xcf\xfa\xed\xfe|\xca\xfe\xba\xbe)/;

/** The execute bit alone proves nothing: some file systems set it on every file, and sh would then run the text. */
export function isProgram(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || !(stats.mode & ANY_EXECUTE_BIT)) return false;
  const start = Buffer.alloc(4);
  const descriptor = openSync(path, 'r');
  readSync(descriptor, start);
  closeSync(descriptor);
  return PROGRAM_START.test(start.toString('latin1'));
}

export interface ProgramOptions {
  readonly config: { readonly env: Environment; readonly cwd: string; readonly signal?: AbortSignal };
  /** It may talk to the user: it gets fettle's standard input and standard error. */
  readonly interactive?: boolean;
  readonly signal?: AbortSignal;
}

/** Runs a program on the controller. If it fails, the error shows its standard error, and never its output. */
export async function runProgram(
  [program, ...args]: readonly [string, ...string[]],
  { config, interactive, signal = config.signal }: ProgramOptions,
): Promise<{ stdout: Buffer; stderr: string }> {
  const { spawn } = await import('node:child_process');
  const child = spawn(program, args, {
    env: config.env,
    cwd: config.cwd,
    signal,
    stdio: interactive ? withoutInherited('inherit', 'pipe', 'inherit') : withoutInherited('ignore', 'pipe', 'pipe'),
  });
  const stdout: Buffer[] = [];
  let stderr = '';
  child.stdout?.on('data', (chunk) => stdout.push(chunk));
  child.stderr?.setEncoding('utf8').on('data', (text) => {
    stderr += text;
  });
  return new Promise((resolve, reject) => {
    const fail = (summary: string, hint?: string) => reject(new FettleError({ code: 'program-failed', summary, hint }));
    child.on('error', ({ code }: NodeJS.ErrnoException) => {
      const hint = 'check that it is installed; for a script, check its #! line and that its lines do not end in CRLF';
      fail(`cannot run ${program} (${code})`, code === 'ENOENT' ? hint : undefined);
    });
    child.on('close', (status, killer) => {
      if (status === 0) return resolve({ stdout: Buffer.concat(stdout), stderr });
      const ending = killer ? `was ended by ${killer}` : `exited with status ${status}`;
      fail(`${program} ${ending}${stderr.trim() && `:\n${stderr.trim()}`}`);
    });
  });
}
