import { existsSync, readFileSync, statSync } from 'node:fs';
import type { Config } from '../config/config.ts';
import { FettleError } from '../diagnostics/diagnostic.ts';
import { readWhole } from '../machine/file-system.ts';
import { isProgram, runProgram } from '../machine/programs.ts';

/** The password in a file, or the one that a program prints. `-` means standard input. */
export async function readPasswordFile(path: string, config: Config, args: readonly string[] = []): Promise<Buffer> {
  const password = isProgram(path)
    ? trim((await runProgram([path, ...args], { config, interactive: true })).stdout, '\r\n')
    : trim(readStored(path), ' \t\r\n\v\f');
  if (password.length === 0) throw new FettleError({ code: 'empty-password', summary: `${path} gave no password` });
  return password;
}

function readStored(path: string): Buffer {
  if (path === '-') return readFileSync(0);
  if (existsSync(path) && !statSync(path).isDirectory()) return readWhole(path);
  throw new FettleError({ code: 'password-file-missing', summary: `there is no password file ${path}` });
}

function trim(bytes: Buffer, characters: string): Buffer {
  const isKept = (byte: number) => !characters.includes(String.fromCharCode(byte));
  return bytes.subarray(Math.max(0, bytes.findIndex(isKept)), bytes.findLastIndex(isKept) + 1);
}
