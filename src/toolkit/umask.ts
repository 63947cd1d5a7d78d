import { ModuleFailure } from '../plugin/module.ts';
import { sh } from '../session/script.ts';
import { str } from '../values/repr.ts';
import type { Value } from '../values/value.ts';

/** The command line, run under a `umask` option. An integer is what YAML makes of an unquoted 022. */
export function underUmask(umask: Value | undefined, argv: readonly string[]): readonly string[] {
  if (umask === undefined) return argv;
  const octal = typeof umask === 'number' ? umask.toString(8) : str(umask).replace(/^0o/, '');
  if (!/^0*[0-7]{1,3}$/.test(octal)) throw new ModuleFailure(`umask must be an octal integer, not ${str(umask)}`);
  return ['sh', '-c', sh`umask ${octal} && exec "$@"`.text, 'sh', ...argv];
}
