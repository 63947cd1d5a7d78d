import { breathe } from '../../pacing/event-loop.ts';
import { GuessingHost } from '../../session/guessing-host.ts';
import type { ReadBatch } from '../../session/read-batch.ts';
import { isUndefinedVariable } from '../../template/model/undefined.ts';
import type { Dict, Value } from '../../values/value.ts';
import { ItemExecutor } from './item-executor.ts';
import { type Job, type LoopPosition, type Reading, templarFor } from './job.ts';
import { loopVariables, planLoop } from './loop.ts';
import { LoopFacts } from './loop-facts.ts';
import type { TaskOutcome } from './outcome.ts';
import { EFFECT, READ_PENDING, UNKNOWN } from './premature.ts';
import { summarise } from './task-executor.ts';

/** Variables as coming tasks are thought to leave them. Reading one that cannot be known yet stops the reader. */
export class GuessedVariables extends Map<Value, Value> {
  readonly #unknown = new Set<Value>();

  constructor(private readonly outer?: Dict) {
    super();
  }

  override get(name: Value): Value | undefined {
    if (this.#unknown.has(name)) throw UNKNOWN;
    const value = super.get(name);
    return value === undefined ? this.outer?.get(name) : value;
  }

  override set(name: Value, value: Value): this {
    this.#unknown.delete(name);
    return super.set(name, value);
  }

  forget(name: Value): void {
    this.#unknown.add(name);
  }
}

/** How many more tasks and items may be tried. */
export interface Budget {
  left: number;
}

/** Tries one task before its turn, to learn what it will read. Nothing that comes of it is ever a result. */
export class Guess {
  /** Its reads are all in the batch, so trying it again would bring no others. */
  isComplete = true;
  readonly #job: Job;
  readonly #locals: GuessedVariables;

  constructor(
    job: Job,
    variables: Dict,
    batch: ReadBatch,
    private readonly budget: Budget,
  ) {
    const stop = (reason: Error, isComplete: boolean): never => {
      this.isComplete &&= isComplete;
      throw reason;
    };
    const guesser = {
      batch,
      stopForRead: (isTogether: boolean) => stop(READ_PENDING, isTogether),
      giveUp: () => stop(UNKNOWN, false),
    };
    const reading: Reading = {
      hostFor: (findSource, task) => new GuessingHost(findSource, task, guesser),
      beforeFailing(error) {
        // It may be a fact that an earlier task is about to set.
        if (isUndefinedVariable(error)) throw UNKNOWN;
      },
    };
    this.#job = { ...job, reading };
    this.#locals = new GuessedVariables(variables);
  }

  /** Undefined if the outcome cannot be known yet. It throws EFFECT for a task that is sure to have one. */
  async run(): Promise<TaskOutcome | undefined> {
    const { task, services } = this.#job;
    const { loop } = task;
    if (!loop) return this.#item();
    const templar = templarFor(this.#job, this.#locals);
    try {
      const plan = await templar.settle(() => planLoop(task, loop, templar, services.project.report));
      return await this.restOfLoop({ plan, index: -1 });
    } catch (error) {
      if (!isUndefinedVariable(error)) return this.#unknownAfter(error);
      return this.#attempt((executor) => executor.fail(error, { unlessSkipped: true }));
    }
  }

  async restOfLoop({ plan, index: done }: Omit<LoopPosition, 'locals'>): Promise<TaskOutcome | undefined> {
    const { task, services } = this.#job;
    if (plan.pause > 0 && done < plan.items.length - 1) throw EFFECT;
    if (task.loop?.breakWhen.length) return this.#unknownAfter(UNKNOWN);
    const facts = new LoopFacts(services.project.settings.hashBehaviour === 'merge');
    const outcomes: TaskOutcome[] = [];
    for (let index = done + 1; index < plan.items.length; index++) {
      if (this.budget.left <= 0) return this.#unknownAfter(UNKNOWN);
      const variables = loopVariables(plan, index);
      for (const [name, value] of variables) this.#locals.set(name, value);
      const outcome = await this.#item();
      if (!outcome && task.register) this.#locals.forget(task.register);
      if (!outcome) continue;
      for (const [name, value] of variables) outcome.result.set(name, value);
      outcome.inclusions = outcome.inclusions.map(({ args }) => ({ args, variables, index }));
      facts.take(outcome);
      outcomes.push(outcome);
    }
    return outcomes.length === plan.items.length ? summarise(outcomes, facts, task.isInclude) : undefined;
  }

  #item(): Promise<TaskOutcome | undefined> {
    return this.#attempt((executor) => executor.run());
  }

  async #attempt(work: (executor: ItemExecutor) => Promise<TaskOutcome>): Promise<TaskOutcome | undefined> {
    this.budget.left--;
    await breathe(this.#job.services.signal);
    return work(new ItemExecutor(this.#job, this.#locals)).catch((error) => this.#unknownAfter(error));
  }

  #unknownAfter(error: unknown): undefined {
    if (error === EFFECT) throw error;
    if (error !== READ_PENDING) this.isComplete = false;
    return undefined;
  }
}
