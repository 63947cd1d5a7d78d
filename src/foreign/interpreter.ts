import { basename } from 'node:path';
import { shellSplit } from '../formats/shlex.ts';
import type { TaskContext } from '../plugin/module.ts';
import { expandPath } from '../plugin/options/expand-path.ts';
import { type Script, sh } from '../session/script.ts';
import { str } from '../values/repr.ts';

export interface PythonChoice {
  /** Shell code that becomes the Python once arguments are added. */
  readonly command: Script;
  readonly description: string;
  /** The task's PATH has a say in which Python it is. */
  readonly usesPath: boolean;
  readonly isDiscovered: boolean;
}

/** The words of a file's #! line. */
export function shebangOf(text: string): string[] {
  return /^\ufeff?#!(.*)/.exec(text)?.[1]?.match(/\S+/g) ?? [];
}

/** `ansible_<name>_interpreter` replaces the program of a #! line, and its arguments stay. */
export async function interpreterFor(
  [program = '', ...flags]: readonly string[],
  context: TaskContext,
): Promise<string[]> {
  const chosen = await variable(`ansible_${basename(program)}_interpreter`, context);
  return [...(chosen ? await wordsOf(chosen, context) : [program]), ...flags];
}

/** As in Ansible, a #! line that names a version, such as python3, is followed. A plain `python` means the host's own. */
export async function choosePython(shebang: readonly string[], context: TaskContext): Promise<PythonChoice> {
  const [program = 'python', ...flags] = shebang[1] === 'python' ? shebang.slice(1) : shebang;
  if (basename(program) !== 'python') return namedPython(await interpreterFor(shebang, context));
  const { interpreterPython, interpreterPythonFallback } = context.controller.settings;
  const chosen = (await variable('ansible_python_interpreter', context)) ?? interpreterPython;
  if (!/^auto(_legacy)?(_silent)?$/.test(chosen)) return namedPython([...(await wordsOf(chosen, context)), ...flags]);
  const { hostTemplar } = context;
  const own = await hostTemplar.settle(() => hostTemplar.variable('ansible_interpreter_python_fallback'));
  const candidates = Array.isArray(own) ? own.map(str) : interpreterPythonFallback;
  // Being on PATH is not enough: pyenv has a shim there for each version that is not selected.
  const command = sh`
    for python in ${candidates} ''; do "$python" -V </dev/null >/dev/null 2>&1 && break; done
    [ -n "$python" ] || { echo ${`there is none of ${candidates.join(', ')}`} >&2; exit 127; }
    exec "$python" ${flags}`;
  return { command, description: 'Python', usesPath: false, isDiscovered: true };
}

export function namedPython(words: readonly string[]): PythonChoice {
  const usesPath = words.length > 1 || !words[0]?.startsWith('/');
  return { command: sh`exec ${words}`, description: words.join(' '), usesPath, isDiscovered: false };
}

async function variable(name: string, { hostTemplar }: TaskContext): Promise<string | undefined> {
  const value = await hostTemplar.settle(() => hostTemplar.variable(name));
  return value ? str(value) : undefined;
}

function wordsOf(command: string, { host }: TaskContext): Promise<string[]> {
  return Promise.all(shellSplit(command).map((word) => expandPath(host, word)));
}
