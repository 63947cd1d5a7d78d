import type { Readable } from 'node:stream';
import { getOrAdd } from '../helpers/memoize.ts';
import { functionsIn } from './library.ts';

/** Bytes for a script's standard input. A stream must deliver exactly `size` bytes. */
export type Input = Uint8Array | { readonly size: number; open(): Readable };

/** Shell code that is sent to each session once, before the first script that calls it. */
export class ShellFunction {
  #body: Script | undefined;

  constructor(
    readonly name: string,
    private readonly load: () => Script,
  ) {}

  get body(): Script {
    this.#body ??= this.load();
    return this.#body;
  }
}

/** POSIX shell code. It runs in a subshell of the session, so `exit`, `cd` and variables affect nothing else. */
export class Script {
  constructor(
    readonly text: string,
    readonly calls: readonly ShellFunction[] = [],
    readonly input?: Input,
  ) {}

  /** The functions that it calls, and those that they call. */
  get functions(): readonly ShellFunction[] {
    return this.calls.flatMap((called) => [...called.body.functions, called]);
  }

  /** Secrets and file contents go here, never in an argument of a program. */
  withInput(input: Input): Script {
    return new Script(this.text, this.calls, input);
  }

  toString(): string {
    return this.text;
  }
}

/** Text and numbers become one quoted word, a list becomes several, and scripts are spliced in as code. */
export type ShellValue = string | number | bigint | Script | ShellFunction | readonly ShellValue[];

const SAFE_WORD = /^[\w@%+:,./-]+$/;

/** Text as one word for a POSIX shell. */
export function quote(word: string): string {
  return SAFE_WORD.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Builds a script. Backslashes reach the shell as written, except that `\${` gives `${` and `` \` `` a backquote. */
export function sh(strings: TemplateStringsArray, ...values: ShellValue[]): Script {
  const calls: ShellFunction[] = [];
  const splice = (value: ShellValue): string => {
    if (typeof value !== 'object') return quote(String(value));
    if (value instanceof ShellFunction) {
      calls.push(value);
      return value.name;
    }
    if (value instanceof Script) {
      calls.push(...value.calls);
      return value.text;
    }
    return value.map(splice).join(' ');
  };
  const text = literalsOf(strings).map((literal, i) => literal + splice(values[i] ?? []));
  return new Script(text.join(''), calls);
}

const literals = new WeakMap<TemplateStringsArray, string[]>();

const literalsOf = (strings: TemplateStringsArray) =>
  getOrAdd(literals, strings, () => strings.raw.map((literal) => literal.replace(/\\(\$\{|`)/g, '$1')));

/** One script from several, by default each on a line of its own. Their inputs are not kept. */
export function joinScripts(scripts: readonly Script[], separator = '\n'): Script {
  return new Script(
    scripts.map(String).join(separator),
    scripts.flatMap((script) => script.calls),
  );
}

/**
 * Gives the function `fettle_FILE_NAME` of `shell/FILE.sh` in `folder`. The file is read when one is first sent.
 * `imported` are the functions of other files that it calls.
 */
export function shellFunctions(folder: string, file: string, imported: readonly ShellFunction[] = []) {
  const known = new Map(imported.map((each) => [each.name, each]));
  let bodies: Map<string, string> | undefined;
  const load = (name: string): Script => {
    bodies ??= functionsIn(file, folder);
    const text = bodies.get(name);
    if (text === undefined) throw new Error(`shell/${file}.sh does not define ${name}`);
    return new Script(text, Array.from(new Set(text.match(/(?<![$\w{])fettle_\w+(?![\w=])/g)), named));
  };
  const named = (name: string): ShellFunction => {
    const found = known.get(name) ?? new ShellFunction(name, () => load(name));
    known.set(name, found);
    return found;
  };
  return (name: string) => named(`fettle_${file}_${name}`);
}

export const taskFunction = shellFunctions(import.meta.dirname, 'task');

/**
 * Prints the script's input, in place of `cat`. A script that calls it must not read its standard input in any other
 * way: small input then stays in the shell, which saves three processes. Only cat says why a write failed.
 */
export const printInput = taskFunction('print_input');

/** Scripts run with LC_ALL=C and with the sbin folders on PATH. This undoes that, before running a user's program. */
export const TASK_ENVIRONMENT = sh`PATH=$_f_task_path; if [ -n "$_f_task_locale" ]; then LC_ALL=$_f_task_locale; else unset LC_ALL; fi`;

/** Returns within a second of the end of the task's session or, under `async`, of its job. It can be trapped. */
export const awaitEndOfTask = taskFunction('await_end');
