import type { Platform, System } from './host.ts';
import { ScriptExchange } from './script-exchange.ts';
import type { Session } from './session.ts';
import type { Visit } from './visit.ts';

/** Where a time limit on become cannot be ruled out, a task loses at most this much of it to earlier tasks. */
const DOUBTFUL_REUSE_MS = 2000;
/** By the exit code of the become method's `limitsTime`. */
const REUSE_MS = [0, Number.POSITIVE_INFINITY];

interface Computed {
  readonly value: Promise<unknown>;
  readonly since: number;
  isReady: boolean;
}

/** What is known about one user of a host, for as long as the connection lasts. */
export class Account {
  /** Its become method works only on a terminal. */
  terminal = false;
  /** How old a session may be when a task begins. */
  longestReuseMs = Number.POSITIVE_INFINITY;
  readonly computed = new Map<unknown, Computed>();
  #newest?: { readonly platform: Platform; readonly changes: number };

  get system(): System | undefined {
    return this.#newest?.platform;
  }

  /** Undefined when the host has changed since the last login. */
  platformFor(visit: Visit): Platform | undefined {
    return this.#newest && this.#newest.changes >= visit.since ? this.#newest.platform : undefined;
  }

  /** Call before anything else is sent to the session. It shares the login's round trip. */
  learnFrom(session: Session): void {
    const { birth, login } = session;
    const greeted = ({ platform }: { platform: Platform }) => {
      if (birth.changes >= (this.#newest?.changes ?? 0)) this.#newest = { platform, changes: birth.changes };
    };
    session.greeting.then(greeted, ignore);
    const question = login.become?.limitsTime;
    if (!question) return;
    const answered = ({ rc }: { rc: number }) => {
      this.longestReuseMs = REUSE_MS[rc] ?? DOUBTFUL_REUSE_MS;
    };
    session.send(new ScriptExchange(question, '', { isOwn: true })).then(answered, ignore);
  }
}

/** The task's own requests fail with the same error. */
const ignore = () => {};
