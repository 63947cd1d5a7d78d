import type { Task } from '../../playbook/task.ts';
import type { Attempt, EarlierChange, Track } from './history.ts';
import { describe } from './prints.ts';
import { didWork, type Entry, type TaskPrint } from './records.ts';
import { refusal, type Sitting } from './sitting.ts';

export const GO_BACK_OR_ON =
  'undo the edit; or go back to a task before it with --resume-at NAME; or keep what was done with --resume-anyway';

/** How the playbook differs from what a host has done. */
export type Difference = 'changed' | 'new';
type Edit = Difference | 'removed' | 'moved';

/** Where a host is in its recorded turns of one play. It fits them to a playbook that has been mended. */
export class Cursor {
  #at = 0;
  /** It has come to a task at which some host stopped. From there on, the playbook may have been mended. */
  #hasReachedStop = false;
  readonly #track: Track;

  constructor(
    private readonly sitting: Sitting,
    readonly play: number,
    readonly host: string,
  ) {
    this.#track = sitting.history.track(play, host);
  }

  get next(): Entry | undefined {
    return this.#track.entries[this.#at];
  }

  isNext(task: Task): boolean {
    const { history, prints } = this.sitting;
    if (this.next?.task === undefined) return false;
    const [was, now] = [history.printOf(this.next.task), prints.of(task)];
    return was.key === now.key ? was.own === now.own : was.title === now.title;
  }

  /** The recorded turn for this task. It is undefined once the host has come to where it had stopped. */
  take(task: Task): { entry: Entry; difference?: Difference } | undefined {
    if (!this.next) return this.#checkIsEnd(task);
    const { history, prints } = this.sitting;
    const now = prints.of(task);
    const { entries } = this.#track;
    // Nothing is amended until all of it is allowed, so a refusal leaves the turns as they were.
    for (let at = this.#at, entry = entries[at]; entry; entry = entries[++at]) {
      if (entry.task === undefined) continue;
      const was = history.printOf(entry.task);
      this.#hasReachedStop ||= history.stops.has(was.own);
      const edit = this.#editBetween(was, now, at);
      if (edit && (edit !== 'removed' || didWork(entry))) this.#check(edit, was, task);
      if (edit === 'removed') continue;
      if (!edit && at === this.#at) return { entry: this.pass(entry) };
      const fitted = { ...(edit === 'new' ? {} : entry), task: this.sitting.numberOf(task) };
      this.#amend(this.#at, at - this.#at + (edit === 'new' ? 0 : 1), fitted);
      return { entry: this.pass(fitted), difference: edit === 'moved' ? undefined : edit };
    }
    this.#amend(this.#at, entries.length - this.#at);
    return undefined;
  }

  pass(entry: Entry): Entry {
    this.#at++;
    return entry;
  }

  /** The turn that was just taken is to count for nothing. */
  standBy({ task }: Entry): void {
    this.#amend(this.#at - 1, 1, { task });
  }

  /** What the host had done of this task when it stopped. */
  attemptAt(task: Task): Attempt | undefined {
    const { attempts } = this.#track;
    if (attempts.size === 0) return undefined;
    const { history, prints } = this.sitting;
    const now = prints.of(task);
    const find = (matches: (was: TaskPrint) => boolean) =>
      [...attempts.values()].find(({ task }) => matches(history.printOf(task)));
    return find(({ own }) => own === now.own) ?? find((was) => this.#isMendingOf(was, now));
  }

  /** What the task did, or did before it was mended, in a turn that no longer counts. It is given once. */
  takeEarlierChange(task: Task): EarlierChange | undefined {
    const { changedBefore } = this.#track;
    if (changedBefore.size === 0) return undefined;
    const now = this.sitting.prints.of(task);
    const isMended = ({ print }: EarlierChange) => print.title === now.title && this.#isMendingOf(print, now);
    const change = changedBefore.get(now.own) ?? [...changedBefore.values()].find(isMended);
    if (change) changedBefore.delete(change.print.own);
    return change;
  }

  endAttempt({ task }: Attempt): void {
    this.#track.attempts.delete(task);
  }

  /** What explains that the host meets `now` where it had met `was`. */
  #editBetween(was: TaskPrint, now: TaskPrint, at: number): Edit | undefined {
    const { history, prints } = this.sitting;
    if (was.own === now.own) return was.inherited === now.inherited ? undefined : 'changed';
    const isNow = ({ task }: Entry) => task !== undefined && history.printOf(task).own === now.own;
    if (this.#track.entries.slice(at + 1).some(isNow)) {
      return prints.isGone(was) || history.stops.has(was.own) ? 'removed' : 'moved';
    }
    if (this.#isMendingOf(was, now)) return 'changed';
    if (!history.isOriginal(now)) return 'new';
    if (prints.isGone(was) && !prints.hasNamesake(was)) return 'removed';
    // A copy of an earlier task may be part of the mending.
    return this.#hasReachedStop ? 'new' : 'moved';
  }

  #isMendingOf(was: TaskPrint, now: TaskPrint): boolean {
    const { history, prints } = this.sitting;
    return prints.isGone(was) && !history.wereTogether(was, now) && prints.isAlike(was, now);
  }

  #check(edit: Edit, was: TaskPrint, task: Task): void {
    const now = this.sitting.prints.of(task);
    if (edit === 'new') this.#allow(isNew(now), task);
    else if (edit !== 'moved') this.#allow(`the task ${describe(was)} has been ${edit} since it ran`, task);
    else {
      const summary = `${this.host} ran ${describe(was)} next, but the playbook now leads it to ${describe(now)}`;
      throw refusal({ summary, span: task.span, hint: 'undo the edit, or go back with --resume-at NAME' });
    }
  }

  #checkIsEnd(task: Task): undefined {
    const { history, prints, hasGoneLive } = this.sitting;
    const wentOn = ({ tracks }: { tracks: Map<string, Track> }) => Boolean(tracks.get(this.host)?.entries.length);
    if (!hasGoneLive && history.plays.slice(this.play + 1).some(wentOn)) this.#allow(isNew(prints.of(task)), task);
    return undefined;
  }

  #allow(summary: string, { span }: Task): void {
    const { hasGoneLive, resume } = this.sitting;
    if (!(this.#hasReachedStop || hasGoneLive || resume?.anyway)) throw refusal({ summary, span, hint: GO_BACK_OR_ON });
  }

  #amend(at: number, removes: number, entry?: Entry): void {
    this.sitting.apply({ type: 'amend', play: this.play, host: this.host, at, removes, entry });
  }
}

const isNew = (print: TaskPrint) => `the task ${describe(print)} is new, and comes before tasks that have run`;
