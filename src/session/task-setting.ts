import type { Forecast, Step } from './host.ts';
import type { Link } from './link.ts';
import type { Login } from './login.ts';
import type { Reply } from './reply.ts';
import type { Progress } from './script-exchange.ts';
import type { StopRequest } from './stopping.ts';
import type { Visit, Visits } from './visit.ts';

/** Where a task gets its sessions: on which link, and logged in as whom. */
export interface SessionSource {
  readonly link: Link;
  readonly login: Login;
}

export interface Visiting extends SessionSource {
  readonly visit: Visit;
}

/** Carries out an async task's steps, in place of its session. */
export interface Detacher {
  /** Shell code that comes before each of the task's scripts. */
  readonly setUp: string;
  takes(forecast: Forecast | undefined): boolean;
  /** Gives the replies up to the first failure. It never does if the host has been left to end the task. */
  carryOut(steps: readonly Step[], forecast?: Forecast): Promise<Reply[]>;
}

export interface TaskSetting {
  readonly environment: ReadonlyMap<string, string>;
  readonly signal: AbortSignal;
  /** Its owner ends them when the task is over. */
  readonly visits?: Visits;
  readonly detacher?: Detacher;
  /** Whether the signal stands for Ctrl-C or SIGTERM, and not for a time limit. */
  isInterrupted?(): boolean;
  /** Asked before anything that can change the host. It gives a promise if the task must wait. */
  takeTurn?(): Promise<void> | undefined;
  onLeftRunning?: StopRequest['onLeftRunning'];
  onOutput?(stream: 'stdout' | 'stderr', text: string): void;
  onTransfer?: Progress;
}

export const stopRequestOf = ({ isInterrupted, onLeftRunning }: TaskSetting): StopRequest => ({
  isInterrupt: isInterrupted?.() ?? false,
  onLeftRunning,
});
