import { ExitCode, FettleError } from '../values/diagnostic.ts';
import { didYouMean } from '../values/suggest.ts';
import type { ExecutionOptions } from './run-options.ts';
import type { ProjectOptions } from './start.ts';

type Options = ExecutionOptions & ProjectOptions;

const LISTS = ['extraVars', 'tags', 'skipTags', 'callbacks'] as const;

const NAMES: readonly string[] = [
  ...LISTS,
  ...(['settings', 'env', 'cwd', 'onEvent', 'display', 'terminal', 'secrets', 'showSecrets'] as const),
  ...(['inventory', 'limit', 'slice', 'check', 'diff', 'startAtTask', 'step', 'flushCache', 'live'] as const),
  ...(['passwords', 'keepResults', 'signal'] as const),
] satisfies (keyof Options)[];

/** For callers with no type checker. Else `chek: true` would run for real, and `slice: '1/2'` on no host. */
export function checkOptions(options: Options): void {
  for (const name of Object.keys(options).filter((name) => !NAMES.includes(name))) {
    // A caller's object may hold other things too, such as `args`, which is no slip for `tags`.
    const alike = NAMES.filter((known) => known[0] === name[0]?.toLowerCase());
    const hint = didYouMean(name, alike);
    if (hint) throw badOption(`there is no option "${name}"`, hint);
  }
  const notList = LISTS.find((name) => options[name] && !Array.isArray(options[name]));
  if (notList) throw badOption(`the option ${notList} must be an array`);
  const { index, count } = options.slice || { index: 1, count: 1 };
  if (!(Number.isInteger(index) && index >= 1 && index <= count)) {
    throw badOption('the option slice must be { index, count }, with index from 1 to count');
  }
}

const badOption = (summary: string, hint?: string) =>
  new FettleError({ code: 'bad-run-option', summary, hint }, ExitCode.badOptions);
