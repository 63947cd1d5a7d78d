import { FettleError } from '../../diagnostics/diagnostic.ts';
import { getOrAdd } from '../../helpers/memoize.ts';
import type { Task } from '../../playbook/task.ts';
import type { Effect, Hook } from '../effects/gate.ts';
import { invoke } from '../task/invoke.ts';
import type { Job } from '../task/job.ts';
import { failureOf, settleFailure, type TaskOutcome } from '../task/outcome.ts';
import type { Overseer, Oversight, Whereabouts } from '../task/overseer.ts';
import type { Allowance } from './allowance.ts';
import { asideDigest } from './change.ts';
import { Footprints } from './footprints.ts';
import { GuardedTask, refusalOf } from './guarded-task.ts';
import type { Stocktaking } from './inputs.ts';
import type { Entry, SavedPlan } from './plan-file.ts';
import { learnHiddenResult } from './secrecy.ts';
import { isBookkeeping } from './trial.ts';

/** Every other kind of effect needs a permit, including any that is added later. */
const CHANGES_NOTHING: readonly Effect['kind'][] = ['turn', 'wait', 'prompt', 'notice', 'logout'];

/** Each call is first tried in check mode, so those are the reads to make ahead. */
const FOR_GUESSES: Oversight = {
  invoke: (job, call, surroundings) => invoke(job, { ...call, check: true, diff: true }, surroundings),
};

/** Keeps a real run to its plan. */
export class Applier implements Overseer {
  readonly #asides: ReadonlySet<string>;
  /** By task and host. Each entry is good for one call. */
  readonly #unused = new Map<string, Entry[]>();
  readonly #paths = new Map<string, Set<string>>();
  readonly #footprints = new Map<string, Footprints>();

  constructor(
    private readonly plan: SavedPlan,
    private readonly allowance: Allowance,
    private readonly stock: Stocktaking,
  ) {
    this.#asides = new Set(plan.asides);
    for (const [id, { calls }] of Object.entries(plan.tasks)) {
      for (const [host, entry] of calls) {
        getOrAdd(this.#unused, `${id} ${host}`, () => []).push(entry);
        if (entry.path) getOrAdd(this.#paths, host, () => new Set()).add(entry.path);
      }
    }
  }

  readonly hook: Hook = (effect, { taskId, check, permit }) => {
    if (CHANGES_NOTHING.includes(effect.kind)) return undefined;
    if (check === undefined && 'name' in effect && this.#asides.has(asideDigest(effect))) return undefined;
    // The engine's own list of hosts to retry.
    if (effect.kind === 'write' && taskId === undefined) return undefined;
    if (!permit) throw new FettleError(refusalOf(effect));
    permit(effect);
    return undefined;
  };

  async oversee(job: Job, place: Whereabouts, run: (job: Job) => Promise<TaskOutcome>): Promise<TaskOutcome> {
    const { task, host } = job;
    const isRetrying = place.isRetrying();
    const guarded = new GuardedTask({
      entries: isRetrying ? this.#allEntries(task, host.name) : (this.#unused.get(`${task.id} ${host.name}`) ?? []),
      texts: this.plan.texts,
      isAllowed: [task, ...place.includers()].some((one) => this.allowance.covers(one, host.name, isRetrying)),
      footprintsOn: (name) =>
        getOrAdd(this.#footprints, name, () => new Footprints([...(this.#paths.get(name) ?? [])])),
    });
    const oversight: Oversight = {
      noteRead: (name) => guarded.read.add(name),
      invoke: (job, call, surroundings) =>
        isBookkeeping(job, call.callee)
          ? guarded.keepBooks({ job, call, surroundings })
          : guarded.invoke({ job, call, surroundings }),
      forGuesses: FOR_GUESSES,
    };
    const outcome = await run({ ...job, oversight, gate: job.gate.within({ permit: guarded.permit }) });
    learnHiddenResult(job, outcome);
    if (!guarded.refusal) return outcome;
    // Whatever the task says of failures, and also if a plugin caught the refusal.
    const { result, error } = failureOf(guarded.refusal, task.span);
    const items = outcome.shownItems && outcome.result.get('results');
    if (items) result.set('results', items);
    const refused = { ...outcome, result, error, ignored: false, excused: false, isFinal: true };
    settleFailure(refused, task.span);
    return refused;
  }

  /** A block's later attempts have ids that no plan has seen, and may do again what its first one may. */
  #allEntries(task: Task, host: string): Entry[] {
    const place = this.stock.placeOf(task);
    const same = Object.values(this.plan.tasks).filter((planned) => place !== undefined && planned.place === place);
    return same.flatMap(({ calls }) => calls.flatMap(([name, entry]) => (name === host ? entry : [])));
  }
}
