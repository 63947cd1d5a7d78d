import { Block } from '../../playbook/block.ts';
import { BlockStep } from '../../playbook/block-step.ts';
import { RoundStep } from '../../playbook/rounds.ts';
import type { Task } from '../../playbook/task.ts';
import { TaskLoader } from '../../playbook/task-loader.ts';
import type { ReadBatch } from '../../session/read-batch.ts';
import { calleeOf } from '../callee/callee.ts';
import { type Budget, Guess, GuessedVariables } from '../task/guess.ts';
import { firstFalse } from '../task/item-executor.ts';
import { type Job, type LoopPosition, templarFor } from '../task/job.ts';
import { assignLocally } from '../task/local-assignment.ts';
import { isBroken, statusOf, type TaskOutcome } from '../task/outcome.ts';
import { EFFECT, UNKNOWN } from '../task/premature.ts';
import { prematureServices } from '../task/premature-services.ts';
import type { HostState } from './host-state.ts';
import { loadIncluded } from './includes.ts';
import type { TaskQueueManager } from './task-queue-manager.ts';

/** What came of trying a task. Without an outcome, what it sets is unknown. */
export interface Finding {
  readonly outcome?: TaskOutcome;
  readonly included?: Block;
}

/**
 * Walks on from one host's task, through includes, loops and roles, and puts the reads of what it meets in a batch. It
 * stops before the first effect. A wrong guess costs only time, since the tasks are run again in their turn.
 */
export class Scout {
  readonly #variables = new GuessedVariables();
  readonly #base: Job;

  constructor(
    private readonly manager: TaskQueueManager,
    current: Job,
    private readonly batch: ReadBatch,
    private readonly budget: Budget,
    /** By the tasks' ids: what need not be tried again while the cache lasts. */
    private readonly findings: Map<string, Finding>,
  ) {
    const oversight = current.oversight?.forGuesses;
    this.#base = { ...current, ...prematureServices(current.services), oversight, progress: undefined };
  }

  async walk(from: HostState, position: LoopPosition | undefined): Promise<void> {
    const state = from.copy();
    if (position) await new Guess(this.#base, position.locals, this.batch, this.budget).restOfLoop(position);
    this.#takeIn(this.#base.task, {}, state);
    while (this.budget.left > 0) {
      const place = this.manager.iterator.peek(state);
      if (!place) return;
      state.moveTo(place);
      const finding = this.findings.get(place.task.id) ?? (await this.#try(place.task, state));
      if (finding.outcome && isBroken(finding.outcome) && !finding.outcome.ignored) return;
      this.#takeIn(place.task, finding, state);
    }
  }

  async #try(task: Task, state: HostState): Promise<Finding> {
    // Only its turn can tell which round comes next.
    if (task instanceof BlockStep)
      return task instanceof RoundStep && task.purpose === 'open' ? {} : Promise.reject(EFFECT);
    const { plugins } = this.#base.services.project;
    const { action } = task.invocation;
    const job = { ...this.#base, task, callee: undefined, overrides: undefined };
    // Only its name's template says what it is, and only the first host runs it.
    if (typeof action !== 'string' || (task.lineage.keywords.run_once && state.order > 0)) return {};
    const isLoaded = (['action', 'module'] as const).every(
      (kind) => !plugins.wouldLoad(kind, action, task.lineage.collections),
    );
    if (task.action === 'meta' || !(task.isInclude || isLoaded)) return this.#passIfSkipped(job, state);

    const guess = new Guess(
      { ...job, callee: await calleeOf(plugins, task) },
      this.#variables,
      this.batch,
      this.budget,
    );
    const outcome = await guess.run();
    const finding = { outcome, included: outcome?.inclusions.length ? await this.#include(job, outcome) : undefined };
    if (outcome || (guess.isComplete && !task.register && !task.usesTaskObject)) this.findings.set(task.id, finding);
    return finding;
  }

  /** For a task that cannot be tried, but may not run either. */
  async #passIfSkipped(job: Job, state: HostState): Promise<Finding> {
    const { task } = job;
    this.budget.left--;
    const isFlush = task.action === 'meta' && [...task.invocation.args.values()].includes('flush_handlers');
    if (isFlush && state.notifications.size + state.dueHandlers.size === 0) return {};
    const templar = templarFor(job, this.#variables);
    try {
      if ((await templar.settle(() => firstFalse(task.lineage.when, templar))) !== undefined) return {};
    } catch (error) {
      if (error === UNKNOWN) return {};
    }
    throw EFFECT;
  }

  /** Loads into a copy of the play. What is parsed and compiled is kept, so a role must not be seen without its plugins. */
  async #include(job: Job, { inclusions }: TaskOutcome): Promise<Block> {
    const { run, variables } = this.manager.parts;
    const { report, files, plugins } = job.services.project;
    const context = {
      ...run.loadContext(),
      report,
      readData: files.readData,
      enterFolder(folder: string) {
        if (plugins.finder.wouldAddPlugins(folder)) throw UNKNOWN;
      },
      templar: async () => templarFor(job, this.#variables),
    };
    const loader = new TaskLoader(context, variables.play.forBatch(''), false);
    const blocks: Block[] = [];
    for (const inclusion of inclusions) {
      if (this.budget.left-- <= 0) throw UNKNOWN;
      blocks.push((await loadIncluded(loader, job.task, inclusion)).block);
    }
    return new Block(blocks).filter((inner) => run.tags.includes(inner.lineage.tags));
  }

  #takeIn(task: Task, { outcome, included }: Finding, state: HostState): void {
    const { services } = this.#base;
    const { register, lineage, action, invocation } = task;
    if (lineage.role && !(outcome && statusOf(outcome) === 'skipped')) state.noteRoleRun(lineage.role.parts.identity);
    if (included) state.insert(included);
    for (const name of task.projections.keys()) this.#variables.forget(name);
    if (!outcome) {
      const setsVariables = services.project.plugins.catalogued.traitsOf(action).gives === 'variables';
      for (const name of [register ?? [], ...(setsVariables ? invocation.args.keys() : [])].flat())
        this.#variables.forget(name);
      return;
    }
    const { scope } = templarFor(this.#base, this.#variables);
    for (const assignment of outcome.assignments) {
      if (assignment.delegate === undefined) assignLocally(assignment, this.#variables, scope, services.variables);
    }
    if (register) this.#variables.set(register, outcome.result);
  }
}
