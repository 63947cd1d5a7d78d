import { ExitCode } from '../../diagnostics/diagnostic.ts';
import { Masker } from '../../events/masking/masker.ts';
import { getOrAdd } from '../../helpers/memoize.ts';
import { RoundStep } from '../../playbook/rounds.ts';
import type { Task } from '../../playbook/task.ts';
import { needsRendering } from '../../template/runtime/lazy.ts';
import { str } from '../../values/repr.ts';
import { calleeOf } from '../callee/callee.ts';
import type { Hook } from '../effects/gate.ts';
import type { Run } from '../run/run.ts';
import { invoke } from '../task/invoke.ts';
import type { Job } from '../task/job.ts';
import { unlessExpected } from '../task/lenient.ts';
import { resultEvent, statusOf, type TaskOutcome } from '../task/outcome.ts';
import type { Overseer, Oversight, Whereabouts } from '../task/overseer.ts';
import type { PreparedCall } from '../task/prepare.ts';
import { asideDigest } from './change.ts';
import { describeAsWritten, line, setIn, textOf } from './describe.ts';
import { type Doubt, Doubts } from './doubts.ts';
import type { Stocktaking } from './inputs.ts';
import { Notifications } from './notifications.ts';
import type { PlannedTask, SavedPlan } from './plan-file.ts';
import { Pending, type Prediction, predict } from './prediction.ts';
import { type Heading, type Note, ReviewBuilder } from './review-builder.ts';
import { learnHiddenResult, masked } from './secrecy.ts';
import { sourceOf } from './source.ts';
import { isBookkeeping } from './trial.ts';

/** What was learnt of one task on one host. */
interface Seen {
  readonly job: Job;
  readonly outcome: TaskOutcome;
  readonly predictions: readonly Prediction[];
  readonly doubts: readonly Doubt[];
  /** It is a handler that only tasks which cannot be predicted have notified. */
  readonly mayNotRun: boolean;
}

const BY_CHANCE: Doubt = { cause: 'the clock or chance, through now(), strftime or random' };
const IF_NOTIFIED = 'It runs only if a task that cannot be predicted notifies it.';
const IN_RESCUE = 'a failure in its block';

/** Watches a run in check mode, and makes the plan of it. */
export class Planner implements Overseer {
  readonly #tasks = new Map<string, PlannedTask>();
  readonly #asides = new Set<string>();
  readonly #texts = new Map<string, number>();
  readonly #pending = new Map<string, Pending>();
  readonly #doubts = new Doubts();
  readonly #notifications = new Notifications();
  readonly #review = new ReviewBuilder();
  /** A task that is delegated, or runs once for all, may be what any host waits for. */
  #isPendingForAll = false;

  constructor(
    private readonly run: Run,
    private readonly stock: Stocktaking,
  ) {}

  readonly hook: Hook = (effect, { check }) => {
    if (check === undefined && 'name' in effect) this.#asides.add(asideDigest(effect));
    return undefined;
  };

  async oversee(job: Job, place: Whereabouts, run: (job: Job) => Promise<TaskOutcome>): Promise<TaskOutcome> {
    const { task, host, info } = job;
    const notes = this.#notesFor(job, task, info.name);
    // A rescue that the plan itself comes to is planned like any other task.
    if (notes[0]?.dependsOn?.includes(IN_RESCUE)) {
      const { dependent } = this.#planned(task, info.name);
      dependent.splice(dependent.indexOf(host.name), 1);
      notes.shift();
    }
    const pending = getOrAdd(this.#pending, host.name, () => new Pending());
    pending.isAny ||= this.#isPendingForAll;
    const read = new Set<string>();
    // Of a call that is retried, the last attempt counts.
    const predictions = new Map<PreparedCall, Prediction>();
    let isByChance = false;
    const oversight: Oversight = {
      noteRead: (name) => read.add(name),
      noteUnsteady: (what) => {
        isByChance ||= what === 'now' || what === 'volatile';
      },
      async invoke(job, call, surroundings) {
        if (isBookkeeping(job, call.callee)) return invoke(job, call, surroundings);
        const prediction = await predict({ job, call, surroundings }, pending, read);
        predictions.set(call, prediction);
        if (prediction.thrown) throw prediction.thrown.error;
      },
      forGuesses: { invoke: (job, call, surroundings) => invoke(job, { ...call, diff: true }, surroundings) },
    };
    const outcome = await run({ ...job, oversight });
    learnHiddenResult(job, outcome);
    const doubts = this.#doubts.about(host.name, task, read);
    if (isUndefinedIn(outcome)) doubts.push(...this.#doubts.aboutUndefined(host.name));
    const made = [...predictions.values()];
    for (const [call, { entry }] of predictions) {
      const source = isBlindToContent(entry) && sourceOf(job, call);
      if (source) this.stock.addSource(source);
    }
    if (isByChance && (isBookkeeping(job, job.callee) || made.some(({ kind }) => kind))) doubts.push(BY_CHANCE);
    const mayNotRun = this.#notifications.isUnsure(job, job.info.isHandler ? place.includers() : []);
    const note = await this.#conclude({ job, outcome, predictions: made, doubts, mayNotRun }, pending);
    if (!note) return outcome;
    notes.push(this.#review.share(note));
    for (const rescuer of place.rescuers()) await this.#listRescuer(job, rescuer);
    return outcome;
  }

  finish(exitCode: number): SavedPlan {
    const { project, stats } = this.run;
    const masker = Masker.of(project.secrets);
    const isInterrupted = exitCode === ExitCode.interrupted;
    return {
      review: { plays: this.#review.plays(project.secrets), hostCount: stats.hosts.size, isInterrupted },
      isComplete: exitCode === ExitCode.ok,
      inputs: this.stock.inputs(),
      tasks: Object.fromEntries(
        Array.from(this.#tasks, ([id, task]) => [id, { ...task, name: masker.text(task.name) }]),
      ),
      asides: [...this.#asides],
      texts: Array.from(this.#texts.keys(), (text) => masker.text(text)),
    };
  }

  async #conclude(seen: Seen, pending: Pending): Promise<Note | undefined> {
    const { job, outcome, predictions, doubts, mayNotRun } = seen;
    const { task, host } = job;
    const planned = this.#planned(task, job.info.name);
    const isUnknown = predictions.some(({ kind }) => kind === 'unknown');
    const isFailed = statusOf(outcome) === 'failed';
    const weighed = doubts.filter(({ isSlight }) => isFailed || !isSlight);
    const isDependent = weighed.length > 0 && needsAllowing(seen, isFailed);
    for (const { entry, lines } of predictions) {
      const shown = lines.length > 0 ? getOrAdd(this.#texts, textOf(lines), () => this.#texts.size) : undefined;
      // Its arguments would not say what a template with doubtful variables writes.
      const isBlind = isDependent && entry.change === 'unknown' && rendersFile(job);
      planned.calls.push([host.name, { ...entry, change: isBlind ? undefined : entry.change, shown }]);
    }
    if (isFailed && !outcome.ignored && (isUnknown || weighed.length > 0)) putOff(outcome);
    this.#passOn(seen, weighed, isFailed);
    if (isDependent) {
      planned.dependent.push(host.name);
      pending.add([], true);
    }
    await this.#notifications.add(job, outcome, { mayChange: isDependent || isUnknown, mayNotRun });

    const listed = predictions.filter(({ kind }) => kind);
    const { run_once, delegate_to } = task.lineage.keywords;
    if (run_once || delegate_to) this.#isPendingForAll ||= listed.length > 0;
    const status = statusOf(outcome);
    if (status === 'unreachable' || (status === 'failed' && !isUnknown && !isDependent)) return failureNote(seen);
    const kind = (['change', 'applied', 'unknown'] as const).find((one) => listed.some((each) => each.kind === one));
    const dependsOn = isDependent ? [...new Set(weighed.map(({ cause }) => cause))] : undefined;
    const lines = listed.flatMap((prediction) => prediction.lines);
    if (kind && mayNotRun) return { kind: 'unknown', lines: [...lines, line(IF_NOTIFIED, 'warn')], dependsOn };
    if (kind) return { kind, lines, dependsOn };
    return dependsOn && { kind: 'dependent', lines: [describeAsWritten(task, job)], dependsOn };
  }

  /** What the task registers or sets is as doubtful as what it read, and as its own prediction. */
  #passOn({ job, outcome, predictions, doubts }: Seen, weighed: readonly Doubt[], isFailed: boolean): void {
    const { task, info } = job;
    const { place } = this.#planned(task, info.name);
    const cause = `the result of "${info.name}"${place ? ` (${place})` : ''}`;
    const has = (result: Prediction['result']) => predictions.some((one) => one.result === result);
    const own: Doubt[] = [];
    if (has('unknown')) own.push({ cause });
    else if (has('early')) own.push({ cause: `${cause}, which earlier changes may alter` });
    else if (has('partial')) own.push({ cause, isSlight: true });
    const passed = isFailed ? weighed.map(({ cause }) => ({ cause })) : doubts;
    const host = task.lineage.keywords.run_once ? undefined : job.host.name;
    for (const name of [task.register ?? [], ...task.projections.keys()].flat()) {
      this.#doubts.set(host, name, [...own, ...passed]);
    }
    const mayDefine = task.isInclude || (info.gives === 'variables' && !job.callee?.action?.setsArguments);
    if (mayDefine && statusOf(outcome) === 'skipped') this.#doubts.setUnnamed(job.host.name, weighed);
    if (info.gives !== 'variables') return;
    const assigned = outcome.assignments.flatMap(({ values }) => [...values.keys()]);
    const wouldAssign = job.callee?.action?.setsArguments && passed.length > 0 ? task.invocation.args.keys() : [];
    for (const name of [...assigned, ...wouldAssign]) this.#doubts.set(host, str(name), passed);
  }

  async #listRescuer(job: Job, task: Task): Promise<void> {
    const { plugins } = job.services.project;
    if (task.action === 'meta' || isBookkeeping(job, await calleeOf(plugins, task).catch(unlessExpected))) return;
    const notes = this.#notesFor(job, task, task.title(), { isLast: true });
    if (notes.length > 0) return;
    this.#planned(task, task.title()).dependent.push(job.host.name);
    notes.push(
      this.#review.share({ kind: 'dependent', lines: [describeAsWritten(task, job)], dependsOn: [IN_RESCUE] }),
    );
  }

  #planned(task: Task, name: string): PlannedTask {
    return getOrAdd(this.#tasks, task.id, () => ({ name, place: this.stock.placeOf(task), dependent: [], calls: [] }));
  }

  #notesFor({ play: { play }, host }: Job, task: Task, name: string, how?: { isLast: boolean }): Note[] {
    const heading: Heading = { id: task.id, name, place: this.#planned(task, name).place };
    return this.#review.notesFor({ id: play.lineage.id, name: str(play.name) }, heading, host.name, how);
  }
}

const isUndefinedIn = ({ error, shownItems = [] }: TaskOutcome) =>
  error?.code === 'undefined-variable' || shownItems.some((item) => /undefined/.test(str(item.get('msg') ?? '')));

/** A script, for one, is run without a look at what it holds. */
const isBlindToContent = ({ change }: Prediction['entry']) => change === 'unknown' || change?.contents.length === 0;

const rendersFile = ({ callee }: Job) => callee?.module?.controllerFile?.holds === 'template';

/** A task that ran, and of which only the condition can be in doubt, has been planned in full. */
function needsAllowing({ job, outcome, predictions }: Seen, isFailed: boolean): boolean {
  const { task, callee } = job;
  if (isBookkeeping(job, callee) || task instanceof RoundStep) return false;
  const hasRun = !isFailed && (predictions.length > 0 || outcome.inclusions.length > 0);
  return !hasRun || task.loop !== undefined || rendersFile(job) || needsRendering(task.invocation.args);
}

/** A failure that the real run may not meet does not end the host's plan. */
function putOff(outcome: TaskOutcome): void {
  for (const key of ['failed', 'exception']) outcome.result.delete(key);
  outcome.result.set('changed', false).set('skipped', true);
  outcome.error = undefined;
  outcome.unpredictable = true;
}

function failureNote({ job, outcome, predictions }: Seen): Note {
  const { status, error, result } = resultEvent(outcome, job, job.host.name);
  const items = outcome.noLog ? [] : (outcome.shownItems ?? []).filter((item) => item.get('failed') === true);
  const reasons = [error?.summary ?? result.get('msg'), error?.hint, ...items.map((item) => item.get('msg'))];
  const { secrets } = job.services.project;
  secrets.openAll();
  const said = reasons.flatMap((reason) => (reason ? line(setIn(masked(str(reason), secrets)), 'error') : []));
  const kind = status === 'unreachable' ? status : outcome.ignored ? 'ignored' : 'failed';
  return { kind, lines: [...predictions.flatMap(({ lines }) => lines), ...said] };
}
