import { follows } from '../../config/version-rules.ts';
import { breathe } from '../../pacing/event-loop.ts';
import { BlockStep } from '../../playbook/block-step.ts';
import type { Loop } from '../../playbook/task.ts';
import { isUndefinedVariable } from '../../template/model/undefined.ts';
import { fromPlain } from '../../values/plain.ts';
import type { Dict, Value } from '../../values/value.ts';
import { ItemExecutor } from './item-executor.ts';
import { type ItemEnd, type Job, templarFor } from './job.ts';
import { errorNote, lenientValue } from './lenient.ts';
import { type LoopPlan, loopVariables, planLoop } from './loop.ts';
import { LoopFacts } from './loop-facts.ts';
import { HIDDEN_LABEL, isBroken, isSet, newOutcome, resultEvent, statusOf, type TaskOutcome } from './outcome.ts';
import { registerProjections, showOwnResult } from './own-result.ts';
import { withoutInvocation } from './shown-invocation.ts';
import { TimedOut } from './timeout.ts';

/** Runs one task on one host, through all the items of its loop. It changes nothing in the run: its caller does. */
export class TaskExecutor {
  /** The loop's variables, and what earlier items and attempts have set. */
  readonly #locals: Dict;
  /** The result of the loop's latest item. */
  #latest: Dict | undefined;

  constructor(private readonly job: Job) {
    this.#locals = new Map(job.overrides?.variables);
  }

  run(): Promise<TaskOutcome> {
    return this.job.progress?.whole(() => this.#start()) ?? this.#start();
  }

  #start(): Promise<TaskOutcome> {
    if (this.job.task instanceof BlockStep) return import('./block-steps.ts').then((it) => it.runBlockStep(this.job));
    return this.job.task.projections.size > 0 ? this.#runAndProject() : this.#run();
  }

  async #runAndProject(): Promise<TaskOutcome> {
    const outcome = await this.#run();
    const { result, shownItems } = outcome;
    const own = shownItems ? { result: this.#latest, loop: () => result, hasEnded: true } : { result };
    showOwnResult(this.job.task, this.#locals, own);
    await registerProjections(this.job, this.#locals, outcome);
    return outcome;
  }

  async #run(): Promise<TaskOutcome> {
    const { task, play, host } = this.job;
    const once = new ItemExecutor(this.job, this.#locals);
    let plan: LoopPlan;
    try {
      const loading = play.prepare(host);
      if (loading) await loading;
      const run = async () => ({ outcome: await once.run(), stop: false });
      if (!task.loop) return (await this.#item(null, run)).outcome;
      const { loop } = task;
      const templar = templarFor(this.job, this.#locals);
      plan = await templar.settle(() => planLoop(task, loop, templar, this.job.services.project.report));
    } catch (error) {
      // A false condition excuses a list that is not defined.
      return once.fail(error, { unlessSkipped: task.loop !== undefined && isUndefinedVariable(error) });
    }
    return this.#loop(task.loop, plan);
  }

  async #loop(loop: Loop, plan: LoopPlan): Promise<TaskOutcome> {
    const { services, task, host, gate } = this.job;
    const hidden = follows(services.project.settings, 'oldHiddenLoops') ? null : HIDDEN_LABEL;
    const items: TaskOutcome[] = [];
    const facts = new LoopFacts(services.project.settings.hashBehaviour === 'merge');
    const soFar = (...latest: TaskOutcome[]) => summarise([...items, ...latest], facts, task.isInclude).result;
    for (const [index, item] of plan.items.entries()) {
      await breathe(services.signal);
      const variables = loopVariables(plan, index);
      for (const [name, value] of variables) this.#locals.set(name, value);
      const { outcome, stop, isRecalled } = await this.#item(item, async () => {
        if (index > 0 && plan.pause > 0) await gate.wait(plan.pause, services.signal);
        this.job.reading?.onItem?.({ plan, index, locals: this.#locals });
        const executor = new ItemExecutor(this.job, this.#locals, soFar);
        const outcome = await executor.run();
        return { outcome, stop: loop.breakWhen.length > 0 && (await executor.shouldBreak(loop.breakWhen)) };
      });
      for (const [name, value] of variables) outcome.result.set(name, value);
      this.#latest = outcome.result;
      showOwnResult(task, this.#locals, { result: outcome.result, loop: soFar });
      const label = outcome.noLog ? hidden : loop.label === undefined ? item : await this.#label(loop.label);
      items.push(outcome);
      outcome.inclusions = outcome.inclusions.map(({ args }) => ({ args, variables, index, label }));
      if (outcome.inclusions.length === 0 && !isRecalled) {
        const event = resultEvent(outcome, this.job, host.name);
        services.project.emit({ ...event, type: 'item-result', result: withoutInvocation(event.result), label });
      }
      facts.take(outcome);
      if (stop) break;
    }
    return summarise(items, facts, task.isInclude);
  }

  #item(value: Value, run: () => Promise<ItemEnd>): Promise<ItemEnd> {
    return this.job.progress?.item(value, this.#locals, run) ?? run();
  }

  async #label(label: Value): Promise<Value> {
    const templar = templarFor(this.job, this.#locals);
    try {
      return await templar.settle(() => lenientValue(label, templar));
    } catch (error) {
      if (error instanceof TimedOut) return errorNote(error);
      throw error;
    }
  }
}

export function summarise(items: readonly TaskOutcome[], facts: LoopFacts, isInclude: boolean): TaskOutcome {
  const whole = newOutcome();
  const results = items.map(({ result }) => result);
  const broken = items.filter(isBroken);
  const skipped = items.every((item) => statusOf(item) === 'skipped');
  const lost = broken.find((item) => statusOf(item) === 'unreachable');
  const failed = items.some((item) => statusOf(item) === 'failed' || item.excused) || undefined;
  const changed = !isInclude && results.some((result) => isSet(result, 'changed'));
  const msg = failed ? 'One or more items failed' : skipped ? 'All items skipped' : 'All items completed';
  const why = items.length === 0 ? { skipped_reason: 'No items in the list' } : { msg };
  const warnings = results.flatMap((result) => result.get('warnings') ?? []);
  whole.result = fromPlain({ results, skipped, failed, unreachable: lost && true, changed, ...why });
  if (warnings.length > 0) whole.result.set('warnings', warnings);
  whole.shownItems = results.map(withoutInvocation);
  whole.delegatedTo = lost?.delegatedTo;
  whole.excused = failed === true && broken.length === 0;
  whole.ignored = broken.length > 0 && broken.every(({ ignored }) => ignored);
  whole.noLog = items.some(({ noLog }) => noLog);
  whole.assignments = facts.assignments;
  whole.updates = items.flatMap(({ updates }) => updates);
  whole.inclusions = items.flatMap(({ inclusions }) => inclusions);
  whole.notify = items.flatMap(({ notify }) => notify);
  return whole;
}
