import type { Options } from '../../plugin/options/options.ts';
import { fromPlain, type PlainObject } from '../../values/plain.ts';
import type { Dict } from '../../values/value.ts';
import type { Job } from './job.ts';
import type { PreparedCall } from './prepare.ts';

const HIDDEN = 'VALUE_SPECIFIED_IN_NO_LOG_PARAMETER';

/** As in Ansible, only a loop's items register `invocation`, by which a later loop can tell what each was about. */
export function settleInvocation(result: Dict, { callee, args, async }: PreparedCall, { task, run }: Job): void {
  if (!task.loop || !task.register || async > 0) {
    if (run.project.settings.verbosity < 3) result.delete('invocation');
    return;
  }
  const options = callee.module?.options;
  // A module in another language gives its own: only it knows which of its options are secret.
  if (!options || Object.keys(options.specs).length === 0 || task.action === 'raw' || task.action === 'script') return;
  const failed = result.get('failed') ?? false;
  result.delete('failed');
  result.set('invocation', fromPlain({ module_args: describeArguments(options, args, task.action) }));
  result.set('failed', failed);
}

/** Those given, under the names they were given by; then the defaults; then null for every other option. */
function describeArguments(options: Options<unknown>, args: Dict, action: string): Dict {
  const described = new Map([...args, ...fromPlain(options.validate(args).values as PlainObject)]);
  if (args.has('_raw_params') && options.rules.freeForm) described.set(options.rules.freeForm, null);
  if (action === 'command' || action === 'shell') described.set('_uses_shell', action === 'shell');
  for (const [name, { secret, deprecated, aliases = [] }] of Object.entries(options.specs)) {
    if (deprecated && !args.has(name)) continue;
    // A file's text is left out, since it is often a secret that nobody marked.
    if (!described.has(name) || (name === 'content' && action === 'copy')) described.set(name, null);
    else if (secret)
      for (const key of [name, ...aliases].filter((key) => described.has(key))) described.set(key, HIDDEN);
  }
  return described;
}
