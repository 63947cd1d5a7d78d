import { getOrAdd } from '../../helpers/memoize.ts';
import { WorkerPool } from '../../pacing/worker-pool.ts';
import { Block, type Step } from '../../playbook/block.ts';
import { Handler, Task } from '../../playbook/task.ts';
import type { Batch, StrategyPlugin, Turn } from '../../plugin/strategy.ts';
import type { Dict } from '../../values/value.ts';
import type { PlayHosts } from '../../variables/play-hosts.ts';
import type { PlayVariables } from '../../variables/play-variables.ts';
import type { Run } from '../run/run.ts';
import { HandlerIndex } from './handlers.ts';
import type { Chances, HostState } from './host-state.ts';
import { type NextTask, PlayIterator } from './play-iterator.ts';
import type { PlayPlan } from './play-plan.ts';
import { runTurn } from './turn.ts';

export interface BatchParts {
  readonly run: Run;
  readonly plan: PlayPlan;
  readonly variables: PlayVariables;
  readonly hosts: PlayHosts;
  readonly strategy: StrategyPlugin;
  readonly gather: Task | undefined;
  readonly body: Block;
}

/** How much is over when a batch is cut short. */
export type Ending = 'batch' | 'play' | 'playbook';

/** Runs one batch of a play: hands turns to the strategy, and keeps track of who is still in. */
export class TaskQueueManager implements Batch {
  readonly hosts: readonly string[];
  readonly forks: number;
  readonly iterator: PlayIterator;
  readonly handlers: HandlerIndex;
  /** By `meta: end_host`. */
  readonly endedHosts = new Set<string>();
  #ending: Ending | undefined;
  readonly #underWay = new Set<Promise<void>>();
  readonly #throttles = new WeakMap<Dict, WorkerPool>();

  constructor(readonly parts: BatchParts) {
    const { run, variables, hosts, gather, body } = parts;
    this.hosts = hosts.activeInBatch;
    this.forks = run.project.settings.forks;
    const play = new Block(gather ? [gather, body] : [body]);
    this.iterator = new PlayIterator(play, this.hosts, (step, state, within) => this.#admits(step, state, within));
    this.handlers = new HandlerIndex(variables.play.handlers, ({ lineage }) =>
      run.project.templar(run.variables.scope({ play: variables, lineage })),
    );
  }

  async run(): Promise<Ending | undefined> {
    await this.parts.variables.prepare();
    await this.handlers.update();
    try {
      await this.parts.strategy.run(this);
    } catch (error) {
      // Other hosts' tasks are left to finish: nothing stops half-way for an error that is not its own.
      this.#ending = 'playbook';
      await Promise.allSettled(this.#underWay);
      throw error;
    }
    return this.#ending;
  }

  nextInLockstep(): Turn | undefined {
    return this.#ending ? undefined : this.#turn(this.iterator.nextInLockstep(), true);
  }

  nextFor(host: string): Turn | undefined {
    return this.#ending ? undefined : this.#turn(this.iterator.nextFor(host), false);
  }

  end(ending: Ending): void {
    this.#ending = ending;
  }

  makeDue(state: HostState, notification: string): void {
    const { project, journal } = this.parts.run;
    for (const handler of this.handlers.find(notification)) {
      if (state.dueHandlers.has(handler)) continue;
      state.dueHandlers.add(handler);
      // A resumed run shows only new work.
      if (journal?.isAhead(state.name)) continue;
      project.emit({ type: 'notify', handler: handler.title(), host: state.name });
    }
  }

  flushHandlers(state: HostState): void {
    for (const notification of state.notifications) this.makeDue(state, notification);
    state.notifications.clear();
    state.insert(this.handlers.block);
  }

  /** Sends a host to `rescue` or `always`, or out of the run. True when it will be rescued. */
  fail(state: HostState, chances: Chances): boolean {
    if (state.fail(chances)) return true;
    this.parts.run.failed.add(state.name);
    this.parts.hosts.drop(state.name);
    return false;
  }

  /**
   * Fails the other hosts too. No `rescue` takes them unless one takes those that failed. A failure that is taken
   * within a round of a repeated block spares the hosts that have no part in that round.
   */
  failOthers(failed: ReadonlySet<HostState>, { mayRescue }: { mayRescue: boolean }): void {
    const { run } = this.parts;
    const taken = [...failed].find(({ name }) => !run.failed.has(name));
    // An unreachable host gets no other attempt, so one for the others would only hide the failure.
    const retriable = taken !== undefined && ![...failed].some(({ name }) => run.unreachable.has(name));
    const round = retriable ? taken.roundThatTakesFailure() : undefined;
    this.iterator.changeAll((state) => {
      if (failed.has(state) || run.unreachable.has(state.name) || this.endedHosts.has(state.name)) return;
      if (round && !state.isIn(round)) return;
      // A host that is ahead of one which catches up has done its `rescue` or `always` part, as far as it needed one.
      const isAhead = run.journal?.isAhead(state.name);
      if (isAhead && !taken) this.remove(state, run.failed);
      if (isAhead) return;
      this.fail(state, { rescuable: mayRescue && taken !== undefined, retriable });
      run.journal?.noteFailedWithOthers(state.name);
    });
  }

  remove(state: HostState, into: Set<string>): void {
    state.end();
    into.add(state.name);
    this.parts.hosts.drop(state.name);
  }

  /** Hosts that are still in `always` have not failed yet, as far as this goes. */
  enforceFailureLimit(): void {
    const { run, plan, hosts } = this.parts;
    if (plan.maxFailPercentage === undefined || run.failed.size === 0) return;
    const failed = [...this.iterator.states.values()].filter(
      (state) => run.failed.has(state.name) && this.iterator.isFinished(state),
    );
    if (failed.length / hosts.batch.length <= plan.maxFailPercentage / 100) return;
    for (const name of hosts.activeInBatch) run.failed.add(name);
    run.project.emit({ type: 'no-hosts-remaining' });
    this.end('playbook');
  }

  /** One for each task as written, however many times it is included. */
  throttle(task: Task, limit: number): WorkerPool {
    return getOrAdd(this.#throttles, task.fields.dict, () => new WorkerPool(limit));
  }

  #turn(next: NextTask | undefined, lockstep: boolean): Turn | undefined {
    if (!next) return undefined;
    const run = async () => {
      const running = runTurn(this, next, lockstep);
      this.#underWay.add(running);
      await running.finally(() => this.#underWay.delete(running));
    };
    return { hosts: next.states.map((state) => state.name), run };
  }

  #admits(step: Step, state: HostState, within: Block): boolean {
    if (!(step instanceof Task)) {
      return !step.role || step.role.parts.allowDuplicates || !state.hasRunRole(step.role.parts.identity);
    }
    if (within === this.handlers.block) return step instanceof Handler && state.dueHandlers.has(step);
    if (step === this.parts.gather) return this.#needsFacts(state.name);
    return !step.isFlush || state.notifications.size + state.dueHandlers.size > 0;
  }

  #needsFacts(host: string): boolean {
    const { run, plan, gather } = this.parts;
    if (gather && run.journal?.isNext(host, gather)) return true;
    const { gathering } = run.project.settings;
    if (!(plan.gatherFacts ?? gathering !== 'explicit')) return false;
    return gathering !== 'smart' || !run.variables.memoryOf(host).facts.has('_ansible_facts_gathered');
  }
}
