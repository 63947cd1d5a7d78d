import type { Command, Forecast, Step } from './host.ts';
import type { Link } from './link.ts';
import type { Login } from './login.ts';
import type { Reply } from './reply.ts';
import type { Script } from './script.ts';
import type { Progress } from './script-exchange.ts';
import type { StopRequest } from './stopping.ts';
import type { Visit, Visits } from './visit.ts';

/** Where a task gets its sessions: on which link, and logged in as whom. */
export interface SessionSource {
  readonly link: Link;
  readonly login: Login;
}

export type FindSource = () => SessionSource | Promise<SessionSource>;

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

/** What a task does to a host, other than read it. What is `detached` goes on to be launched by further steps. */
export type HostEffect =
  | { readonly kind: 'steps'; readonly steps: readonly Step[]; readonly detached: boolean }
  | { readonly kind: 'command'; readonly command: Command; readonly detached: boolean }
  /** A long-lived program starts. It changes nothing until it is given an errand. */
  | { readonly kind: 'program'; readonly script: Script }
  | { readonly kind: 'errand' }
  /** A module gets a session that is not a POSIX shell, where reads cannot be told from changes. */
  | { readonly kind: 'session' }
  /** Sessions or the connection are ended. */
  | { readonly kind: 'logout' }
  /** Nothing yet: the task is about to change the host, and wants to do any waiting now. */
  | { readonly kind: 'turn' };

export interface TaskSetting {
  readonly environment: ReadonlyMap<string, string>;
  readonly signal: AbortSignal;
  /** Its owner ends them when the task is over. */
  readonly visits?: Visits;
  readonly detacher?: Detacher;
  /** Whether the signal stands for Ctrl-C or SIGTERM, and not for a time limit. */
  isInterrupted?(): boolean;
  /** It may throw, and gives a promise if the task must wait. */
  beforeEffect?(effect: HostEffect): Promise<void> | undefined;
  onLeftRunning?: StopRequest['onLeftRunning'];
  onOutput?(stream: 'stdout' | 'stderr', text: string): void;
  onTransfer?: Progress;
}

export const stopRequestOf = ({ isInterrupted, onLeftRunning }: TaskSetting): StopRequest => ({
  isInterrupt: isInterrupted?.() ?? false,
  onLeftRunning,
});
