import type { Options } from '../../plugin/options/options.ts';
import type { OptionSpec } from '../../plugin/options/spec.ts';
import { fromPlain, type PlainObject } from '../../values/plain.ts';
import type { Dict } from '../../values/value.ts';
import type { Job } from './job.ts';
import type { PreparedCall } from './prepare.ts';

const HIDDEN = 'VALUE_SPECIFIED_IN_NO_LOG_PARAMETER';

/**
 * As in Ansible, only a loop's items register `invocation`, by which a later loop can tell what each was about.
 * That loop prints it in its labels, so a task with `no_log` registers none.
 */
export function settleInvocation(result: Dict, call: PreparedCall, { task, services }: Job): void {
  if (!task.loop || !task.register || call.async > 0 || call.noLog) {
    if (call.noLog || services.project.settings.verbosity < 3) result.delete('invocation');
    return;
  }
  const { options, invocation = {} } = call.callee.module ?? {};
  // A module in another language gives its own: only it knows which of its options are secret.
  if (!options || Object.keys(options.specs).length === 0 || !invocation) return;
  const failed = result.get('failed') ?? false;
  result.delete('failed');
  result.set('invocation', fromPlain({ module_args: describeArguments(options, call.args, invocation) }));
  result.set('failed', failed);
}

/** Those given, under the names they were given by; then the defaults; then null for every other option. */
function describeArguments(options: Options<unknown>, args: Dict, fixed: PlainObject): Dict {
  const { values, problems } = options.validate(args);
  // A misspelt name may be that of a secret.
  if (problems.length > 0) return new Map();
  const { freeForm } = options.rules;
  const described = new Map([...args, ...fromPlain({ ...(values as PlainObject), ...fixed })]);
  for (const [name, spec] of Object.entries(options.specs)) {
    if (spec.deprecated && !args.has(name)) continue;
    if (holdsSecret(spec)) {
      const keys = [name, ...(spec.aliases ?? []), ...(name === freeForm ? ['_raw_params'] : [])];
      for (const key of keys.filter((key) => described.has(key))) described.set(key, HIDDEN);
    }
    const isLeftOut = name === freeForm && args.has('_raw_params');
    if (isLeftOut || !described.has(name)) described.set(name, null);
  }
  return described;
}

const holdsSecret = ({ secret, options = {} }: OptionSpec): boolean =>
  secret === true || Object.values(options).some(holdsSecret);

/** An item's result as callbacks get it. Arguments can hold secrets that nobody marked. */
export function withoutInvocation(result: Dict): Dict {
  if (!result.has('invocation')) return result;
  const shown = new Map(result);
  shown.delete('invocation');
  return shown;
}
