// What the engine tells a journal, and asks of it. The journal itself is loaded only by a run that has one.
import type { Play } from '../../playbook/play.ts';
import type { Task } from '../../playbook/task.ts';
import type { Value } from '../../values/value.ts';
import type { Job } from '../task/job.ts';
import type { TaskOutcome } from '../task/outcome.ts';

export interface RunJournal {
  /** What was typed at a play's prompt before, if the journal holds that. */
  answerTo(play: Play, name: string): Value | undefined;
  noteAnswer(play: Play, name: string, answer: Value, isPrivate: boolean): void;
  /** Gives the hosts that the play had before, in their order, with any that are new. */
  enterPlay(play: Play, hosts: ChosenHosts): ChosenHosts;
  /** These hosts have come to the end of the play. */
  leavePlay(hosts: readonly string[]): void;
  /** Whether it is what the host did next. */
  isNext(host: string, task: Task): boolean;
  turn<T>(start: TurnStart, work: (log: TurnLog) => Promise<T>): Promise<T>;
  /** Whether the host had got further before the run was resumed, with no failure of another host to stop it. */
  isAhead(host: string): boolean;
  /** Another host's failure has failed this one. */
  noteFailedWithOthers(host: string): void;
}

/** In the inventory's order, and in the order they run. */
export interface ChosenHosts {
  readonly selected: string[];
  readonly hosts: string[];
}

export interface TurnStart {
  readonly task: Task;
  readonly hosts: readonly string[];
  readonly lockstep: boolean;
  /** The task is the play's own gathering of facts. */
  readonly isGathering: boolean;
}

/** One task, for the hosts that have reached it. Some may have done it before the run was resumed. */
export interface TurnLog {
  /** The hosts that the limit lets go no further than they had come. */
  readonly leaving: readonly string[];
  /** Whether some host has work to do that the journal does not have. */
  readonly isLive: boolean;
  /** Those that take part. Under `isOnce`, that is whoever ran the task for all, or else the first. */
  choose(isOnce: boolean): string[];
  hasDone(host: string): boolean;
  /** What came of the task, if the host has done it. */
  recall(host: string): TaskOutcome | undefined;
  /** The job, with its effects and items recorded. */
  follow(job: Job): Job;
  /** Comes once the run has acted on the outcome. */
  keep(host: string, outcome: TaskOutcome): void;
  /** What an include asked for could not be loaded. */
  noteUnloadable(host: string, error: Error): void;
}
