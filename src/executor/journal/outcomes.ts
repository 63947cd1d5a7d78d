import type { Task } from '../../playbook/task.ts';
import type { Value } from '../../values/value.ts';
import type { Assignment } from '../../variables/manager.ts';
import { isSet, newOutcome, statusOf, type TaskOutcome } from '../task/outcome.ts';
import type { StoredOutcome } from './records.ts';
import type { Unwritable } from './unwritable.ts';
import { restore, restoreDict, Storer } from './values.ts';

const FLAGS = ['changed', 'failed', 'skipped', 'unreachable'];

/** The recap tells these of any task. */
const isFlag = (name: Value, value: Value) => typeof value === 'boolean' && FLAGS.includes(name as string);

const unlessEmpty = <Item>(items: readonly Item[]) => (items.length > 0 ? items : undefined);

/** Of a result that nothing can read any more, only the flags are kept. `secrets` are those to leave out. */
export function storeOutcome(outcome: TaskOutcome, task: Task, title: string, secrets?: Unwritable): StoredOutcome {
  const { result, registered, ignored, excused, noLog, assignments, updates, inclusions, notify } = outcome;
  const isRead = task.register !== undefined || task.usesTaskObject || (statusOf(outcome) === 'failed' && !ignored);
  if (isRead || assignments.length > 0) secrets?.learnFrom(outcome);
  const storer = new Storer(secrets, title, noLog);
  return {
    flags: FLAGS.filter((flag) => isSet(result, flag)),
    result: isRead ? storer.named(result, task.register ?? 'ansible_failed_result', isFlag) : undefined,
    register: task.register,
    registered:
      registered &&
      Array.from(registered, ([name, value]) => (value === undefined ? [name] : [name, storer.value(value, name)])),
    ignored: ignored || undefined,
    excused: excused || undefined,
    noLog: noLog || undefined,
    assignments: unlessEmpty(assignments.map((one) => ({ ...one, values: storer.named(one.values) }))),
    updates: unlessEmpty(
      updates.map((update) => {
        if (update.kind === 'membership') return { ...update, values: undefined };
        const values = storer.named(update.kind === 'host' ? update.variables : update.data);
        return { ...update, variables: undefined, data: undefined, values };
      }),
    ),
    inclusions: unlessEmpty(
      inclusions.map(({ args, variables, index }) => ({
        // Which file or role is included is shown even under no_log.
        args: storer.named(args, undefined, () => true),
        variables: storer.named(variables),
        index,
      })),
    ),
    notify: unlessEmpty(notify),
    notifiesAnyway: outcome.mayChange || undefined,
  };
}

export function restoreOutcome(stored: StoredOutcome): TaskOutcome {
  const { flags, result, registered, assignments = [], updates = [], inclusions = [], notify = [] } = stored;
  const { ignored = false, excused = false, noLog = false } = stored;
  const outcome = { ...newOutcome(), ignored, excused, noLog, notify, mayChange: stored.notifiesAnyway };
  if (result !== undefined) outcome.result = restoreDict(result);
  else outcome.result.set('changed', false);
  for (const flag of FLAGS) {
    if (flags.includes(flag) !== isSet(outcome.result, flag)) outcome.result.set(flag, flags.includes(flag));
  }
  outcome.registered =
    registered && new Map(registered.map(([name, value]) => [name, value === undefined ? value : restore(value)]));
  outcome.assignments = assignments.map((one) => ({ ...one, values: restoreDict(one.values) }) as Assignment);
  outcome.updates = updates.map(({ values, ...update }) => {
    const dict = values === undefined ? values : restoreDict(values);
    return { ...update, variables: dict, data: dict } as unknown as TaskOutcome['updates'][number];
  });
  outcome.inclusions = inclusions.map(({ args, variables, index }) => ({
    args: restoreDict(args),
    variables: restoreDict(variables),
    index,
  }));
  return outcome;
}
