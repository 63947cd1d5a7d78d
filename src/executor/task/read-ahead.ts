import type { Loop } from '../../playbook/task.ts';
import { ReadBatch } from '../../session/read-batch.ts';
import type { Dict } from '../../values/value.ts';
import { ItemExecutor } from './item-executor.ts';
import type { Job } from './job.ts';
import { type LoopPlan, loopVariables } from './loop.ts';
import { isBroken, statusOf, type TaskOutcome } from './outcome.ts';
import { EarlyLocals, Rehearsal } from './rehearsal.ts';

const FIRST_WINDOW = 16;
const LARGEST_WINDOW = 64;

/** These tie an item to the clock, to another host or to the item before it. */
const KEYWORDS_AGAINST = ['async', 'timeout', 'retries', 'delegate_to'] as const;

export function mayReadAhead({ task, callee, services }: Job, loop: Loop, plan: LoopPlan): boolean {
  return (
    callee?.module?.readsAhead === true &&
    plan.pause === 0 &&
    loop.breakWhen.length + task.until.length === 0 &&
    services.project.settings.taskTimeout === 0 &&
    KEYWORDS_AGAINST.every((name) => task.lineage.keywords[name] === undefined)
  );
}

export interface ItemDone {
  readonly outcome: TaskOutcome;
  /** The variables as the item left them. */
  readonly locals: Dict;
}

/** Runs a loop's items a window at a time, so that those which change nothing share one round trip. */
export class ReadAhead {
  /** It doubles while nothing changes and starts again after a change, so few reads are made in vain. */
  #window = FIRST_WINDOW;
  #ready: ItemDone[] = [];
  #isHopeless = false;

  constructor(
    private readonly job: Job,
    private readonly plan: LoopPlan,
  ) {}

  /** Call for each item in order. Undefined means that the caller must run this one. */
  async take(index: number, locals: Dict): Promise<ItemDone | undefined> {
    const count = Math.min(this.#window, this.plan.items.length - index);
    if (this.#ready.length === 0 && count > 1 && !this.#isHopeless) this.#ready = await this.#try(index, count, locals);
    return this.#ready.shift();
  }

  /** Call with the outcome of each item. */
  note(outcome: TaskOutcome): void {
    if (this.#window === 1 && statusOf(outcome) === 'ok') this.#window = 2;
  }

  /** The results that are what running in turn would have given. */
  async #try(start: number, count: number, locals: Dict): Promise<ItemDone[]> {
    const batch = new ReadBatch();
    const items = Array.from({ length: count }, (_, offset) => new Rehearsal(batch, offset === 0));
    const attempts = await Promise.all(items.map((item, offset) => this.#attempt(item, start + offset, locals)));
    const valid: ItemDone[] = [];
    for (const { rehearsal, ...done } of attempts) {
      this.#isHopeless = rehearsal.stoppedFor === 'other';
      // The first item's failure may be the link's or the login's, which the next item must try afresh.
      if (rehearsal.stoppedFor || (isBroken(done.outcome) && !rehearsal.isInTurn)) break;
      valid.push(done);
      if (rehearsal.hasLeft || isBroken(done.outcome)) break;
    }
    this.#window = valid.length === count ? Math.min(count * 2, LARGEST_WINDOW) : 1;
    return valid;
  }

  async #attempt(rehearsal: Rehearsal, index: number, shared: Dict): Promise<ItemDone & { rehearsal: Rehearsal }> {
    const { register } = this.job.task;
    const own = new Map([...shared, ...loopVariables(this.plan, index)]);
    const early = register && !rehearsal.isInTurn ? new EarlyLocals(own, register, rehearsal) : undefined;
    const gate = this.job.gate.within({}, rehearsal.hook);
    const outcome = await new ItemExecutor({ ...this.job, rehearsal, gate }, early ?? own).rehearse();
    return { rehearsal, outcome, locals: early?.known() ?? own };
  }
}
