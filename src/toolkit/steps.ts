import { Unsupported } from '../plugin/fallback.ts';
import { ModuleFailure, type Plan } from '../plugin/module.ts';
import type { Command, StepFailed } from '../session/host.ts';
import { KORN_SHELL_SET_UP } from '../session/korn.ts';
import { type Script, sh } from '../session/script.ts';
import { bytesToText, textToBytes } from '../text/bytes.ts';

/** For shell code that may start a daemon or hang. It cannot call shell functions. */
export function supervised(script: Script): Command {
  return { argv: ['/bin/sh', '-c', `${KORN_SHELL_SET_UP}\nPATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin\n${script}`] };
}

/** For code that may hold a secret: it is the shell's input and not an argument. */
export function supervisedPrivately(script: Script): Command {
  return { ...supervised(sh`eval "$(cat)"`), stdin: textToBytes(String(script)) };
}

/** A flag with its value, or nothing when there is no value. */
export function flag(name: string, value: string | number | undefined): (string | number)[] {
  return value === undefined ? [] : [name, value];
}

/** Ends a script, naming the program, unless the host has it. */
export function needing(program: string): Script {
  return sh`command -v ${program} >/dev/null || { echo ${`the host does not have the program ${program}`} >&2; exit 127; }`;
}

/** A plan's `explain`, which puts what was being done before the program's own words. */
export function failedTo(what: string): NonNullable<Plan<unknown>['explain']> {
  return ({ message, reply }: StepFailed) =>
    new ModuleFailure(`Unable to ${what}: ${message}`, {
      rc: reply.rc,
      stdout: bytesToText(reply.stdout),
      stderr: bytesToText(reply.stderr),
    });
}

/** Text that goes into one line of a configuration file must not be able to start another. */
export function checkOneLine(values: Readonly<Record<string, string | undefined>>): void {
  const name = Object.keys(values).find((key) => /[\r\n\0]/.test(values[key] ?? ''));
  if (name) throw new ModuleFailure(`${name} must not contain a line break`);
}

/** Refuses the first option that is given. Pass Unsupported if Ansible's own module can do better. */
export function refuseOptions(
  options: Readonly<Record<string, unknown>>,
  reason: string,
  Refusal: new (message: string) => Error = ModuleFailure,
): void {
  const name = Object.keys(options).find((key) => options[key] !== undefined && options[key] !== false);
  if (name) throw new Refusal(`the option ${name} cannot be used ${reason}`);
}

/** The modules that work only on Linux say so before they change anything. */
export function requireLinux(kernel: string, what: string): void {
  if (kernel !== 'Linux') throw new Unsupported(`fettle does not support ${what} on ${kernel}`);
}
