import { NotRun } from './exchange.ts';
import type { Link } from './link.ts';
import type { Session } from './session.ts';
import { stopRequestOf, type TaskSetting, type Visiting } from './task-setting.ts';
import type { Visits } from './visit.ts';

/** A session that one task holds while it has requests open, so that requests made together share it. */
interface Lease {
  readonly session: Promise<Session>;
  users: number;
  release(): void;
}

/** Borrows one task's sessions from its link, and ends them if the task is aborted. */
export class Leases {
  #lease?: Lease;

  constructor(
    private readonly visiting: () => Promise<Visiting>,
    private readonly task: TaskSetting & { readonly visits: Visits },
  ) {}

  /** Runs `work` on the task's session, and on another if it turns out that nothing of it ran. */
  async use<T>(work: (session: Session) => Promise<T>): Promise<T> {
    for (;;) {
      this.task.signal.throwIfAborted();
      this.#lease ??= this.#newLease();
      const lease = this.#lease;
      lease.users++;
      try {
        return await work(await lease.session);
      } catch (error) {
        if (!(error instanceof NotRun)) throw error;
        if (this.#lease === lease) this.#lease = undefined;
      } finally {
        if (--lease.users === 0) {
          if (this.#lease === lease) this.#lease = undefined;
          lease.release();
        }
      }
    }
  }

  /** A session that has started and that no other request shares. A new one gets `begin`'s request with its login. */
  async ownSession<Begun>(begin?: (session: Session) => Promise<Begun>) {
    for (;;) {
      this.task.signal.throwIfAborted();
      const { session: acquiring, release } = this.#newLease();
      try {
        const session = await acquiring;
        const [, begun] = await Promise.all([session.greeting, begin?.(session)]);
        if (begun !== undefined || !session.hasEnded) return { session, release, begun: begun as Begun };
      } catch (error) {
        if (!(error instanceof NotRun)) {
          release();
          throw error;
        }
      }
      release();
    }
  }

  #newLease(): Lease & { release(options?: { keep: boolean }): void } {
    const { signal } = this.task;
    let held: { link: Link; session: Session } | undefined;
    const stop = () => {
      this.task.visits.stopping = held?.session.end(signal.reason, stopRequestOf(this.task));
    };
    const session = this.visiting().then(async ({ link, login, visit }) => {
      held = { link, session: await link.acquire(login, visit, signal) };
      visit.sessions.add(held.session);
      if (signal.aborted) throw signal.reason;
      signal.addEventListener('abort', stop);
      return held.session;
    });
    const release = ({ keep } = { keep: false }) => {
      signal.removeEventListener('abort', stop);
      if (keep) held?.link.dedicate(held.session);
      else held?.link.release(held.session);
    };
    return { session, users: 0, release };
  }
}
