import { setImmediate as nextTick } from 'node:timers/promises';

/** Work that never waits for a host must still let output, timers and Ctrl-C through. */
const LONGEST_BUSY_MS = 25;

/** Workers are async jobs, not processes; this bounds how many run at once. */
export class WorkerPool {
  #free: number;
  #waiting: (() => void)[] = [];
  #served = 0;
  /** By Date, since `performance` takes milliseconds to load. */
  #busySince = Date.now();

  constructor(readonly size: number) {
    this.#free = size;
  }

  /** Starts the jobs in order. After one has thrown no more are started, and the error waits for those under way. */
  async each<Item>(items: readonly Item[], job: (item: Item) => Promise<void>): Promise<void> {
    const queue = items.values();
    const errors: unknown[] = [];
    const worker = async () => {
      if (this.#free > 0) this.#free--;
      else await new Promise<void>((resolve) => this.#waiting.push(resolve));
      try {
        for (const item of queue) {
          if (errors.length > 0) break;
          await job(item);
          if (Date.now() - this.#busySince > LONGEST_BUSY_MS) await this.#breathe();
        }
      } catch (error) {
        errors.push(error);
      }
      this.#release();
    };
    await Promise.all(Array.from({ length: Math.min(this.size, items.length) }, worker));
    if (errors.length > 0) throw errors[0];
  }

  async #breathe(): Promise<void> {
    await nextTick();
    this.#busySince = Date.now();
  }

  #release(): void {
    const next = this.#waiting[this.#served];
    if (!next) {
      this.#free++;
      return;
    }
    if (++this.#served === this.#waiting.length) [this.#waiting, this.#served] = [[], 0];
    next();
  }
}
