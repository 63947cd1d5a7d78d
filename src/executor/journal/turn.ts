import { groupBy } from '../../helpers/group-by.ts';
import { RoundStep } from '../../playbook/rounds.ts';
import type { TurnLog, TurnStart } from '../run/run-journal.ts';
import type { Job } from '../task/job.ts';
import { isBroken, type TaskOutcome } from '../task/outcome.ts';
import type { Cursor, Difference } from './cursor.ts';
import { restoreOutcome } from './outcomes.ts';
import { describe } from './prints.ts';
import { TaskProgress } from './progress.ts';
import { didWork, type Entry } from './records.ts';
import { listed, refusal, type Sitting } from './sitting.ts';

/** One host in one turn. */
interface Part {
  readonly cursor: Cursor;
  /** Undefined when the host has not been here before. */
  entry: Entry | undefined;
  readonly difference?: Difference;
  progress?: TaskProgress;
  /** An include's outcome waits until its files have been loaded. */
  held?: TaskOutcome;
  isUnloadable?: boolean;
  isWritten?: boolean;
}

const CONSEQUENCES = {
  changed: (hosts: string) => `this task has changed, and is not run again on ${hosts}, which had finished it`,
  new: (hosts: string) => `this task is new, and is not run on ${hosts}, which had got past it`,
};

/** Replays one turn for the hosts that have taken it before, and records it for the others. */
export class JournalledTurn implements TurnLog {
  readonly leaving: string[] = [];
  readonly #parts = new Map<string, Part>();

  constructor(
    private readonly sitting: Sitting,
    private readonly start: TurnStart,
    cursors: readonly Cursor[],
    /** Those that the limit leaves out. */
    heldBack: ReadonlySet<string>,
  ) {
    for (const cursor of cursors) {
      const taken = this.#take(cursor);
      if (!taken && heldBack.has(cursor.host)) this.leaving.push(cursor.host);
      else this.#parts.set(cursor.host, { cursor, entry: undefined, ...taken });
    }
    const differing = [...this.#parts.values()].filter(({ difference }) => difference);
    for (const [difference, parts] of groupBy(differing, (part) => `${part.difference}`)) {
      const summary = CONSEQUENCES[difference as Difference](listed(parts.map(({ cursor }) => cursor.host)));
      sitting.warn({ code: 'mended-task', summary, span: start.task.span });
    }
  }

  get isLive(): boolean {
    return [...this.#parts.values()].some(({ entry }) => !entry);
  }

  choose(isOnce: boolean): string[] {
    const parts = [...this.#parts.values()];
    const takesPart = ({ entry }: Part) => !entry || didWork(entry);
    const hostsOf = (chosen: (Part | undefined)[]) => chosen.flatMap((part) => part?.cursor.host ?? []);
    if (!isOnce) return hostsOf(parts.filter(takesPart));
    const [first] = parts;
    const ran = parts.find((part) => part.entry && takesPart(part));
    const began = parts.find(({ entry, cursor }) => !entry && cursor.attemptAt(this.start.task));
    // The host that stood in for a failed one found nothing to do. The first host's own conditions may say otherwise.
    if (ran?.entry?.outcome?.flags.includes('skipped') && first && !first.entry) ran.cursor.standBy(ran.entry);
    else if (ran) return hostsOf([ran]);
    return hostsOf([began ?? parts.slice(0, 1).find(takesPart)]);
  }

  hasDone(host: string): boolean {
    return this.#parts.get(host)?.entry?.outcome !== undefined;
  }

  recall(host: string): TaskOutcome | undefined {
    const stored = this.#parts.get(host)?.entry?.outcome;
    return stored && restoreOutcome(stored);
  }

  follow(job: Job): Job {
    const part = this.#parts.get(job.host.name);
    // What follows a failure is done again anyway.
    if (!part || part.entry || this.sitting.isLost(job.host.name)) return job;
    const attempt = part.cursor.attemptAt(job.task);
    if (attempt) part.cursor.endAttempt(attempt);
    const progress = new TaskProgress(this.sitting, part.cursor, job, attempt);
    part.progress = progress;
    return { ...job, progress, gate: job.gate.within({}, progress.hook) };
  }

  keep(host: string, outcome: TaskOutcome): void {
    const part = this.#parts.get(host);
    if (!part) return;
    // The host's later turns have been taken, so it cannot fail here.
    const mayFail = this.start.task.isInclude || (this.start.isGathering && outcome.ignored);
    if (part.entry?.again && isBroken(outcome) && !mayFail) throw this.#failedAgain(host, outcome);
    if (part.entry) return;
    if (this.start.task.isInclude) part.held = outcome;
    else this.#write(part, outcome);
    if (part.progress?.hasRecords) this.sitting.writer.flush();
  }

  noteUnloadable(host: string, error: Error): void {
    if (this.hasDone(host)) throw error;
    const part = this.#parts.get(host);
    if (part) part.isUnloadable = true;
  }

  end(): void {
    for (const part of this.#parts.values()) if (!part.entry && !part.isWritten) this.#write(part, part.held);
  }

  #failedAgain(host: string, { error, noLog }: TaskOutcome): Error {
    const { task } = this.start;
    const cause = error && !noLog ? `: ${error.summary}` : '';
    return refusal({
      summary: `${describe(this.sitting.prints.of(task))} is run again to give ${host} its variables, and now fails${cause}`,
      span: noLog ? undefined : task.span,
      hint: 'put back what it reads; if an earlier task made that, go back to it with --resume-at NAME',
    });
  }

  #take(cursor: Cursor): ReturnType<Cursor['take']> {
    const { task, isGathering } = this.start;
    // Facts are gathered if they are wanted now, though a cache had them before, or the play went without.
    if (isGathering && cursor.next && !cursor.isNext(task)) return { entry: { again: true } };
    return cursor.take(task);
  }

  #write(part: Part, outcome: TaskOutcome | undefined): void {
    const { sitting, start } = this;
    const { play, host } = part.cursor;
    // Files of variables are read again, as all the others are, so that they can be mended.
    const readsFiles = !part.progress?.hasRecords && outcome?.assignments.some(({ level }) => level === 'include_vars');
    const again = part.isUnloadable || (outcome && readsFiles && !isBroken(outcome));
    const isUnmet = outcome?.error?.code === 'until-not-met';
    part.isWritten = true;
    sitting.writer.add({
      type: 'turn',
      play,
      host,
      task: sitting.numberOf(start.task),
      outcome: outcome && !again ? sitting.store(outcome, start.task) : undefined,
      again: again || undefined,
      lost: sitting.isLost(host) || undefined,
      unmet: isUnmet && start.task instanceof RoundStep ? start.task.round.attempt : undefined,
      ends: part.progress?.hasRecords ? part.progress.task : undefined,
    });
  }
}
