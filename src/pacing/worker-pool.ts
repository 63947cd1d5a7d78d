import { breathe } from './event-loop.ts';

/** Workers are async jobs, not processes; this bounds how many run at once. */
export class WorkerPool {
  #free: number;
  #waiting: (() => void)[] = [];
  #served = 0;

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
          await breathe();
        }
      } catch (error) {
        errors.push(error);
      }
      this.#release();
    };
    await Promise.all(Array.from({ length: Math.min(this.size, items.length) }, worker));
    if (errors.length > 0) throw errors[0];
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
