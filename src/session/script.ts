import type { Readable } from 'node:stream';

/** Bytes for a script's standard input. A stream must deliver exactly `size` bytes. */
export type Input = Uint8Array | { readonly size: number; open(): Readable };

/** Shell code that is sent to each session once, before the first script that calls it. */
export class ShellFunction {
  constructor(
    readonly name: string,
    readonly body: Script,
  ) {}
}

/** POSIX shell code. It runs in a subshell of the session, so `exit`, `cd` and variables affect nothing else. */
export class Script {
  constructor(
    readonly text: string,
    readonly functions: readonly ShellFunction[] = [],
    readonly input?: Input,
  ) {}

  /** Secrets and file contents go here, never in an argument of a program. */
  withInput(input: Input): Script {
    return new Script(this.text, this.functions, input);
  }

  toString(): string {
    return this.text;
  }
}

/** Text and numbers become one quoted word, a list becomes several, and scripts are spliced in as code. */
export type ShellValue = string | number | bigint | Script | ShellFunction | readonly ShellValue[];

const SAFE_WORD = /^[\w@%+:,./-]+$/;

export function quote(word: string): string {
  return SAFE_WORD.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Builds a script. Backslashes reach the shell as written, except that `\${` gives `${` and `` \` `` a backquote. */
export function sh(strings: TemplateStringsArray, ...values: ShellValue[]): Script {
  const functions: ShellFunction[] = [];
  const splice = (value: ShellValue): string => {
    if (typeof value !== 'object') return quote(String(value));
    if (value instanceof ShellFunction) {
      functions.push(...value.body.functions, value);
      return value.name;
    }
    if (value instanceof Script) {
      functions.push(...value.functions);
      return value.text;
    }
    return value.map(splice).join(' ');
  };
  const text = literalsOf(strings).map((literal, i) => literal + splice(values[i] ?? []));
  return new Script(text.join(''), functions);
}

const literals = new WeakMap<TemplateStringsArray, string[]>();

function literalsOf(strings: TemplateStringsArray): string[] {
  let known = literals.get(strings);
  if (!known) {
    known = strings.raw.map((literal) => literal.replace(/\\(\$\{|`)/g, '$1'));
    literals.set(strings, known);
  }
  return known;
}

export function joinScripts(scripts: readonly Script[], separator = '\n'): Script {
  return new Script(
    scripts.map(String).join(separator),
    scripts.flatMap((script) => script.functions),
  );
}

/** `name` must be unique among all shell functions. */
export function shellFunction(name: string, body: Script): ShellFunction {
  return new ShellFunction(`fettle_${name}`, body);
}

/**
 * Prints the script's input, in place of `cat`. A script that calls it must not read its standard input in any other
 * way: small input then stays in the shell, which saves three processes. Only cat says why a write failed.
 */
export const printInput = shellFunction(
  'print_input',
  sh`[ -n "$_f_is_held" ] || { cat; return; }
trap : XFSZ
_f_write "$_f_held" 2>/dev/null || { _f_write "$_f_held" 2>/dev/null | cat; return 1; }`,
);

/** Scripts run with LC_ALL=C and with the sbin folders on PATH. This undoes that, before running a user's program. */
export const TASK_ENVIRONMENT = new Script(
  'PATH=$_f_task_path; if [ -n "$_f_task_locale" ]; then LC_ALL=$_f_task_locale; else unset LC_ALL; fi',
);

/** Returns within a second of the end of the task's session or, under `async`, of its job. It can be trapped. */
export const awaitEndOfTask = shellFunction(
  'await_end_of_task',
  sh`while kill -0 $$ || { [ -d "$_f_job" ] && [ $((_f_job_seconds -= 1)) -gt 0 ]; }; do sleep 1 & wait; done`,
);
