import type { CustomSession, SharedSession } from '../plugin/connection.ts';

type Opened = CustomSession | SharedSession;

/** The open sessions that are not POSIX shells, one for each destination. */
export class CustomSessions {
  readonly #open = new Map<string, Promise<Opened>>();

  /** Connects at first use, and again after a failure or a loss. `signal` ends only the attempt to connect. */
  get(key: string, signal: AbortSignal, connect: (signal: AbortSignal) => Promise<Opened>) {
    const known = this.#open.get(key);
    if (known) return known;
    signal.throwIfAborted();
    const unwanted = new AbortController();
    const giveUp = () => unwanted.abort(signal.reason);
    signal.addEventListener('abort', giveUp);
    const opening = (async () => connect(unwanted.signal))().finally(() => signal.removeEventListener('abort', giveUp));
    const forget = () => this.#open.get(key) === opening && this.#open.delete(key);
    opening.then(({ lost }) => lost?.then(forget, forget), forget);
    this.#open.set(key, opening);
    return opening;
  }

  async close(key: string): Promise<void> {
    const opening = this.#open.get(key);
    this.#open.delete(key);
    await (await opening?.catch(() => undefined))?.close();
  }

  /** One plugin's fault must not keep the others open, nor cost the run its recap. */
  async closeAll(): Promise<void> {
    await Promise.allSettled([...this.#open.keys()].map((key) => this.close(key)));
  }
}
