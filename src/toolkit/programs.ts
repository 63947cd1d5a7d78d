// Programs that a host may not have.

import { ModuleFailure } from '../plugin/module.ts';
import type { ReadOnlyHost } from '../session/host.ts';
import { type Script, sh } from '../session/script.ts';
import { failWith } from './failures.ts';

/** What the shell answers for a program that it cannot find. */
export const NOT_FOUND_RC = 127;

const lacking = (program: string) => `the host does not have the program ${program}`;

export const missingProgram = (program: string, hint?: string): ModuleFailure =>
  new ModuleFailure(lacking(program), {}, hint);

/** Ends a script, naming the program, unless the host has it. */
export function needing(program: string): Script {
  return sh`command -v ${program} >/dev/null || ${failWith(lacking(program), NOT_FOUND_RC)}`;
}

/** The first of the programs that the host has. Asking starts no process. */
export async function firstProgram<Name extends string>(
  host: ReadOnlyHost,
  programs: readonly Name[],
): Promise<Name | undefined> {
  const found = await host.query(sh`for program in ${programs}; do
    if command -v "$program" >/dev/null; then printf %s "$program"; break; fi
  done`);
  return programs.find((program) => program === found);
}
