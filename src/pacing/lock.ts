import { EventEmitter, once } from 'node:events';

/** Has one holder at a time, who may take it again meanwhile. */
export class Lock {
  readonly #events = new EventEmitter().setMaxListeners(0);
  #holder: unknown;
  #depth = 0;

  /** `signal` ends only the wait. */
  async hold<T>(holder: unknown, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    while (this.#depth > 0 && this.#holder !== holder) {
      await once(this.#events, 'free', { signal }).catch(() => signal?.throwIfAborted());
    }
    this.#holder = holder;
    this.#depth++;
    try {
      return await work();
    } finally {
      if (--this.#depth === 0) this.#events.emit('free');
    }
  }
}
