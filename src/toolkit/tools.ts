import { ModuleFailure } from '../plugin/module.ts';
import type { Command, ReadOnlyHost, Reply } from '../session/host.ts';
import { sh } from '../session/script.ts';
import type { PlainObject } from '../values/plain.ts';

/** What the shell answers for a program that it cannot find. */
export const NOT_FOUND_RC = 127;

export const isGlob = (name: string): boolean => /[*?[\]]/.test(name);
export const isUrl = (name: string): boolean => /^[a-z][a-z\d+.-]*:\/\//i.test(name);
export const isRpmFile = (name: string): boolean => name.endsWith('.rpm') || isUrl(name);
export const linesOf = (text: string): string[] => text.split('\n').filter(Boolean);

/** Package names as people write them in a list: with stray spaces, and empty where a template had nothing to say. */
export function cleanNames(names: readonly string[] = []): string[] {
  const cleaned = names.map((name) => name.trim()).filter(Boolean);
  const option = cleaned.find((name) => name.startsWith('-'));
  if (option) throw new ModuleFailure(`"${option}" is not a package name`);
  return cleaned;
}

export const outputOf = (reply: Reply) => ({ stdout: reply.stdout.toString(), stderr: reply.stderr.toString() });

export function commandFailure({ argv }: Command, reply: Reply, fields: PlainObject = {}): ModuleFailure {
  const { stdout, stderr } = outputOf(reply);
  const said = stderr.trim() || stdout.trim().slice(-2000);
  return new ModuleFailure(`'${argv.join(' ')}' failed: ${said}`, { rc: reply.rc, stdout, stderr, ...fields });
}

export function missingProgram(program: string, module: string, hint?: string): ModuleFailure {
  return new ModuleFailure(`${module} needs the program ${program}, which the host does not have`, {}, hint);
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
