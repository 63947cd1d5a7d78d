import type { Task } from '../../playbook/task.ts';
import type { Scope } from '../../template/model/contracts.ts';
import type { Hook } from '../effects/gate.ts';
import type { Surroundings } from './call-context.ts';
import type { Job } from './job.ts';
import type { TaskOutcome } from './outcome.ts';
import type { PreparedCall } from './prepare.ts';

/** Stands around each task of a run, to make a plan or to keep the run to one. */
export interface Overseer {
  /** Hears of every effect of the run. */
  readonly hook: Hook;
  oversee(job: Job, place: Whereabouts, run: (job: Job) => Promise<TaskOutcome>): Promise<TaskOutcome>;
}

/** Where in its play a host is. */
export interface Whereabouts {
  /** The tasks of each `rescue` that a failure here could lead to. */
  rescuers(): Task[];
  /** The dynamic includes and the heads of repeated blocks that led here. */
  includers(): Task[];
  /** Whether this is a later attempt at a block that has retries. */
  isRetrying(): boolean;
}

/** What an overseer puts into one host's task. */
export interface Oversight extends Pick<Scope, 'noteUnsteady'> {
  /** Takes the place of `invoke`. */
  invoke(job: Job, call: PreparedCall, surroundings: Surroundings): Promise<void>;
  /** Hears of each variable that is read, other than the task's own. */
  readonly noteRead?: (name: string) => void;
  /** For the tasks that are tried before their turn. */
  readonly forGuesses?: Oversight;
}
