import { FettleError } from '../../diagnostics/diagnostic.ts';
import { keywordValue } from '../../playbook/keywords.ts';
import { RoundStep } from '../../playbook/rounds.ts';
import type { Templar } from '../../template/model/contracts.ts';
import { isUndefinedVariable } from '../../template/model/undefined.ts';
import { fromPlain } from '../../values/plain.ts';
import type { Dict } from '../../values/value.ts';
import { firstFalse, ItemExecutor } from './item-executor.ts';
import { type Job, templarFor } from './job.ts';
import { lenientValue, tryRendering } from './lenient.ts';
import { loopVariables, planLoop } from './loop.ts';
import { LoopFacts } from './loop-facts.ts';
import { HIDDEN_LABEL, type Inclusion, newOutcome, resultEvent, type TaskOutcome } from './outcome.ts';
import { delayOf, retriesOf } from './prepare.ts';
import { summarise } from './task-executor.ts';

// The steps of a repeated block. Their `inclusions` say what follows: the items for the head, a `next` for the others.

/** `attempt` is the same item again, and `end` skips the remaining items. */
export type Next = 'attempt' | 'end';

const including = (inclusions: readonly Inclusion[]): TaskOutcome => ({ ...newOutcome(), inclusions });
const going = (next: Next) => including([{ args: fromPlain({ next }), variables: new Map() }]);

export async function runBlockStep(job: Job): Promise<TaskOutcome> {
  const { task, play, host } = job;
  try {
    await play.prepare(host);
    const templar = templarFor(job);
    if (!(task instanceof RoundStep)) return await templar.settle(() => listItems(job, templar));
    return await { open, judge, catch: retry }[task.purpose](job, task, templar);
  } catch (error) {
    // A false condition excuses a list that is not defined.
    const unlessSkipped = !(task instanceof RoundStep) && isUndefinedVariable(error);
    return new ItemExecutor(job, new Map()).fail(error, { unlessSkipped });
  }
}

function listItems({ task, services }: Job, templar: Templar): TaskOutcome {
  const item = (variables: Dict) => ({
    args: fromPlain({ retries: retriesOf(task, templar.with(variables)) }),
    variables,
  });
  if (!task.loop) return including([item(new Map())]);
  const plan = planLoop(task, task.loop, templar, services.project.report);
  if (plan.items.length === 0) return summarise([], new LoopFacts(false), false);
  return including(plan.items.map((_, index) => item(loopVariables(plan, index))));
}

async function open(job: Job, step: RoundStep, templar: Templar): Promise<TaskOutcome> {
  const { services, host, gate } = job;
  const { loop, round } = step;
  const pause = () => (loop && round.index > 0 && keywordValue(loop.control, 'pause', templar)) || 0;
  const seconds = await templar.settle(() => (round.attempt > 1 ? delayOf(step, templar) : pause()));
  if (seconds > 0) await gate.wait(seconds, services.signal);
  if (step.isQuiet) return newOutcome();

  const { variables } = round.rounds.itemOf(host.name, round);
  const noLog = await new ItemExecutor(job, new Map()).isHidden();
  const outcome = { ...newOutcome(), noLog, result: new Map([['changed', false], ...variables]) as Dict };
  const written = loop?.label ?? variables.get(variables.get('ansible_loop_var') ?? null) ?? null;
  const label = noLog ? HIDDEN_LABEL : await templar.settle(() => lenientValue(written, templar));
  services.project.emit({ ...resultEvent(outcome, job, host.name), type: 'item-result', label });
  return summarise([outcome], new LoopFacts(false), false);
}

async function judge(job: Job, step: RoundStep, templar: Templar): Promise<TaskOutcome> {
  const { until, loop, lineage, round } = step;
  // What the conditions read may come from tasks that were skipped.
  const isSkipped = (await tryRendering(templar, () => firstFalse(lineage.when, templar))) !== undefined;
  if (isSkipped) return newOutcome();
  const isChecking = await templar.settle(() => keywordValue(lineage.keywords, 'check_mode', templar));
  const unmet = (isChecking ?? job.info.checkMode) ? undefined : await templar.settle(() => firstFalse(until, templar));
  if (unmet === undefined) {
    const breakWhen = loop?.breakWhen ?? [];
    const isOver = breakWhen.length > 0 && (await templar.settle(() => firstFalse(breakWhen, templar))) === undefined;
    return isOver ? going('end') : newOutcome();
  }
  if (round.attempt <= round.rounds.itemOf(job.host.name, round).retries) return retry(job, step);
  const attempts = round.attempt === 1 ? 'one attempt' : `${round.attempt} attempts`;
  throw new FettleError({
    code: 'until-not-met',
    summary: `the block's "until" is still false after ${attempts}`,
    span: step.fields.located('until').span,
  });
}

function retry({ services, info, host }: Job, { round }: RoundStep): TaskOutcome {
  const { retries } = round.rounds.itemOf(host.name, round);
  const result = fromPlain({ attempts: round.attempt, retries: retries + 1 });
  const retriesLeft = retries + 1 - round.attempt;
  services.project.emit({ type: 'retry', task: info, host: host.name, retriesLeft, result });
  return going('attempt');
}
