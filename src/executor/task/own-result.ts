// What a task sees of its own result: its `register` name, `_task`, and the names in a `register` mapping.

import { keywordValue } from '../../playbook/keywords.ts';
import type { Task } from '../../playbook/task.ts';
import { isUndefinedVariable } from '../../template/model/undefined.ts';
import { LazyDict } from '../../values/lazy-dict.ts';
import type { Dict, Value } from '../../values/value.ts';
import { type Job, templarFor } from './job.ts';
import { tryRendering, unlessExpected } from './lenient.ts';
import { failureOf, isBroken, isSet, statusOf, type TaskOutcome } from './outcome.ts';

interface OwnResult {
  /** That of the latest item or attempt. */
  readonly result?: Dict;
  /** That of the loop so far. It is worked out only if something reads it. */
  readonly loop?: () => Dict;
  readonly hasEnded?: boolean;
}

export function showOwnResult(task: Task, locals: Dict, { result, loop, hasEnded }: OwnResult): void {
  if (task.register && result) locals.set(task.register, result);
  if (!task.usesTaskObject) return;
  const parts = new Map<Value, () => Value | undefined>([
    ['result', () => result],
    ['loop_result', () => loop?.()],
    ['polymorphic_result', () => (hasEnded && loop ? loop() : result)],
  ]);
  const get = (key: Value) => parts.get(key)?.();
  const has = (key: Value) => get(key) !== undefined;
  locals.set('_task', new LazyDict({ keys: () => [...parts.keys()].filter(has), has, get }));
  // They are evaluated when they are read, so each may use the others, in any order.
  for (const [name, expression] of task.projections) locals.set(name, expression);
}

/** Evaluates a `register` mapping. A task that was skipped or failed leaves undefined what cannot be evaluated. */
export async function registerProjections(job: Job, locals: Dict, outcome: TaskOutcome): Promise<void> {
  const templar = templarFor(job, locals);
  const isExcused = isBroken(outcome) || statusOf(outcome) === 'skipped';
  const { keywords } = job.task.lineage;
  outcome.registered = new Map();
  for (const [name, expression] of job.task.projections) {
    try {
      outcome.registered.set(name, await templar.settle(() => templar.render(expression)));
    } catch (error) {
      job.services.signal.throwIfAborted();
      outcome.registered.set(name, unlessExpected(error));
      if (isBroken(outcome) || (isExcused && isUndefinedVariable(error))) continue;
      const failure = failureOf(error, job.task.span);
      outcome.result = new Map([...outcome.result, ...failure.result]).set('changed', isSet(outcome.result, 'changed'));
      outcome.error = failure.error;
      outcome.excused = false;
      outcome.ignored = (await tryRendering(templar, () => keywordValue(keywords, 'ignore_errors', templar))) ?? false;
    }
  }
}
