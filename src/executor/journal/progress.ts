import { FettleError } from '../../diagnostics/diagnostic.ts';
import { keywordValue } from '../../playbook/keywords.ts';
import { Script } from '../../session/script.ts';
import { str } from '../../values/repr.ts';
import type { Dict, Value } from '../../values/value.ts';
import { WITHHELD, Withheld } from '../../values/withheld.ts';
import type { Effect, Hook } from '../effects/gate.ts';
import { type ItemEnd, type Job, type Progress, templarFor } from '../task/job.ts';
import { assignLocally } from '../task/local-assignment.ts';
import { isBroken, isSet, newOutcome, statusOf, type TaskOutcome } from '../task/outcome.ts';
import type { Cursor } from './cursor.ts';
import type { Attempt } from './history.ts';
import { restoreOutcome } from './outcomes.ts';
import type { Exposure, ItemKey } from './records.ts';
import type { Sitting } from './sitting.ts';

/** These end the run, whatever `ignore_errors` and `rescue` say. */
const FATAL = [WITHHELD, 'journal-unwritable', 'journal-in-use'];

/** Records how far one host gets with one task, and takes it on from where an earlier attempt stopped. */
export class TaskProgress implements Progress {
  /** The number that its records stand under. */
  readonly task: number;
  hasRecords: boolean;
  /** The items so far. Their keys are worked out only when one is needed, which most loops never come to. */
  #items: Value[] = [];
  #keys: string[] = [];
  #repeats = new Map<string, number>();
  /** Items that changed nothing. They matter only if a later one does: run again, they might undo it. */
  #quiet: { index: number; end: ItemEnd }[] = [];
  #exposure: Exposure | undefined;

  constructor(
    private readonly sitting: Sitting,
    private readonly cursor: Cursor,
    private readonly job: Job,
    private readonly attempt: Attempt | undefined,
  ) {
    this.task = attempt?.task ?? sitting.numberOf(job.task);
    this.hasRecords = attempt !== undefined;
  }

  /** No effect passes before the journal says that it may have. */
  readonly hook: Hook = (effect) => {
    const exposure = this.#exposureOf(effect);
    if (exposure === undefined || exposure === this.#exposure || this.#exposure === 'command') return undefined;
    const { writer, run } = this.sitting;
    // An interrupt ends other hosts' tasks, which lets in those that were waiting for a place.
    run.signal.throwIfAborted();
    for (const { index, end } of this.#quiet.splice(0)) this.#writeItem(index, end);
    writer.add({ type: 'begin', ...this.#placeOf(this.#items.length - 1), exposure });
    writer.flush();
    this.#exposure = exposure;
    this.hasRecords = true;
    // Only for a command would it matter if a power cut lost the record.
    if (exposure === 'steps') return undefined;
    return effect.kind === 'plugin' ? void writer.file.syncNow() : writer.file.sync();
  };

  async whole(run: () => Promise<TaskOutcome>): Promise<TaskOutcome> {
    // The debugger may run a task again.
    [this.#items, this.#keys, this.#quiet, this.#repeats] = [[], [], [], new Map()];
    const outcome = unlessFatal(await run());
    const earlier = isBroken(outcome) ? undefined : this.cursor.takeEarlierChange(this.job.task);
    if (!earlier) return outcome;
    this.#countAsChanged(outcome);
    // This time a `when` or `changed_when` may have found that all is done.
    if (statusOf(outcome) === 'changed' || earlier.notify.length === 0) return outcome;
    return { ...outcome, notify: earlier.notify, mayChange: true };
  }

  async item(item: Value, locals: Dict, run: () => Promise<ItemEnd>): Promise<ItemEnd> {
    const index = this.#items.push(item) - 1;
    const earlier = this.#earlier(index);
    if (earlier?.outcome) return this.#recall(restoreOutcome(earlier.outcome), earlier.stops === true, locals);
    this.#exposure = undefined;
    const isSkipped = earlier?.exposure === 'command' && this.sitting.resume?.interrupted === 'skip';
    const end = await (isSkipped ? this.#takeAsDone(locals) : run());
    const { outcome } = end;
    unlessFatal(outcome);
    if (earlier?.hasChanged || earlier?.exposure) this.#countAsChanged(outcome);
    const isFinished = !isBroken(outcome) || outcome.ignored;
    if (!isFinished) this.#writeFailure(index, outcome, earlier);
    else if (this.job.task.loop && (this.#exposure || earlier)) {
      for (const quiet of [...this.#quiet.splice(0), { index, end }]) this.#writeItem(quiet.index, quiet.end);
      this.sitting.writer.flush();
    } else if (this.job.task.loop && outcome.assignments.length === 0) {
      this.#quiet.push({ index, end: { ...end, outcome: { ...outcome, result: new Map(outcome.result) } } });
    }
    return end;
  }

  /** What an earlier attempt changed is no longer there to change, but its handlers are still due. */
  #countAsChanged(outcome: TaskOutcome): void {
    if (statusOf(outcome) === 'ok' && this.job.task.changedWhen.length === 0) outcome.result.set('changed', true);
  }

  #exposureOf(effect: Effect): Exposure | undefined {
    const { services, callee } = this.job;
    switch (effect.kind) {
      case 'steps':
        return effect.detached || effect.steps.some((step) => !(step instanceof Script)) ? 'command' : 'steps';
      case 'command':
      case 'errand':
      case 'session':
        return 'command';
      case 'write':
        return 'steps';
      case 'plugin': {
        // The built-in ones announce what they do.
        const plugin = callee?.action ?? callee?.module;
        return plugin && !services.project.plugins.isUsersOwn(plugin) ? undefined : 'command';
      }
      default:
        return undefined;
    }
  }

  #earlier(index: number) {
    const { attempt, sitting } = this;
    if (!attempt) return undefined;
    const items = () => [...attempt.items.values()];
    const hasOtherKey = sitting.history.printOf(attempt.task).key !== sitting.prints.keyId;
    return hasOtherKey ? items().findLast((item) => item.index === index) : attempt.items.get(this.#keyOf(index));
  }

  /** By its value, so that the list may be mended too. */
  #keyOf(index: number): string {
    if (!this.job.task.loop) return '';
    for (const value of this.#items.slice(this.#keys.length, index + 1)) {
      const digest = this.sitting.prints.digest(value);
      this.#repeats.set(digest, (this.#repeats.get(digest) ?? 0) + 1);
      this.#keys.push(`${digest} ${this.#repeats.get(digest)}`);
    }
    return this.#keys[index] ?? '';
  }

  #placeOf(index: number): ItemKey & { play: number; host: string; task: number } {
    const { play, host } = this.cursor;
    return { play, host, task: this.task, index, key: this.#keyOf(index) };
  }

  #writeItem(index: number, { outcome, stop }: ItemEnd): void {
    const stored = this.sitting.store(outcome, this.job.task);
    this.sitting.writer.add({ type: 'item', ...this.#placeOf(index), outcome: stored, stops: stop || undefined });
  }

  #writeFailure(
    index: number,
    { result }: TaskOutcome,
    earlier: { exposure?: Exposure; hasChanged?: true } = {},
  ): void {
    if (!this.#exposure && !earlier.exposure) return;
    const hasChanged = isSet(result, 'changed') || earlier.hasChanged || earlier.exposure !== undefined;
    this.sitting.writer.add({ type: 'item', ...this.#placeOf(index), hasChanged: hasChanged || undefined });
    this.sitting.writer.flush();
  }

  /** Later items see what this one set. */
  #recall(outcome: TaskOutcome, stop: boolean, locals: Dict): ItemEnd {
    const { scope } = templarFor(this.job, locals);
    for (const assignment of outcome.assignments) {
      const isSeen = assignment.delegate === undefined || assignment.level !== 'facts';
      if (isSeen) assignLocally(assignment, locals, scope, this.job.services.variables);
    }
    return { outcome, stop, isRecalled: true };
  }

  async #takeAsDone(locals: Dict): Promise<ItemEnd> {
    const { task } = this.job;
    const { title } = this.sitting.prints.of(task);
    const templar = templarFor(this.job, locals);
    const { keywords } = task.lineage;
    const notify = (await templar.settle(() => keywordValue(keywords, 'notify', templar)))?.flat().map(str) ?? [];
    const noLog = keywords.no_log ? keywords.no_log.value !== false : this.job.services.project.settings.noLog;
    const result = new Map<Value, Value>([['changed', true]]).set('failed', false);
    for (const field of ['rc', 'stdout', 'stdout_lines', 'stderr', 'stderr_lines']) {
      result.set(field, new Withheld(`${task.register ?? 'result'}.${field}`, title, 'its command was interrupted'));
    }
    result.set('msg', 'It was interrupted, and is taken as done');
    return { outcome: { ...newOutcome(), result, notify, noLog }, stop: false };
  }
}

function unlessFatal(outcome: TaskOutcome): TaskOutcome {
  const { error, noLog } = outcome;
  // The line of a task with no_log may have a secret written in it.
  if (error && FATAL.includes(error.code)) throw new FettleError(noLog ? { ...error, span: undefined } : error);
  return outcome;
}
