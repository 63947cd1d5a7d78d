import { ModuleFailure, Unsupported } from 'fettle/plugin';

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
