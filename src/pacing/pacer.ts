// Long synchronous work cannot be put down and picked up again. So work that has no effects is dropped at a checkpoint,
// and begun afresh with more time once timers, signals and other hosts have had their turn.
import { setTimeout as sleep } from 'node:timers/promises';
import { breathe, now } from './event-loop.ts';
import { inSlice, timeLeft } from './slices.ts';

const FIRST_LONG_SLICE_MS = 3000;
/** Each slice is this much longer than the last, so that dropped work costs about as much as the work itself. */
const GROWTH = 4;
const REST_MS = 250;
/** Work that has only just begun is not what holds the run up. */
const LEAST_WORK_MS = 10;
/** Work that writes, as a user's filter may, looks like a signal each time. */
const MOST_ALARMS = 3;
const WEIGHT_PER_LOOK = 1024;

/** What ends work that has turned out to be slow. */
export interface Limit {
  readonly signal?: AbortSignal;
  /** Runs the rest of the work under a signal that a timeout aborts too. */
  timed?<T>(rest: (signal: AbortSignal) => Promise<T>): Promise<T>;
}

/** Not an Error, so that nothing on the way takes it for a failure. */
export class Pause {
  /** `errand` is done while the event loop turns, and leaves its answer where the next attempt will find it. */
  constructor(readonly errand?: (signal: AbortSignal | undefined) => Promise<void>) {}
}

let running: Pacer | undefined;
let untilLook = WEIGHT_PER_LOOK;

export const runningPacer = (): Pacer | undefined => running;

/** A place where paced work may be dropped. The clock is read after so much `weight`, or at once without one. */
export function checkpoint(weight = WEIGHT_PER_LOOK): void {
  untilLook -= weight;
  if (untilLook > 0) return;
  untilLook = WEIGHT_PER_LOOK;
  if (running?.shouldGiveWay()) throw new Pause();
}

/** One piece of work, over all of its attempts. */
export class Pacer {
  #began: number | undefined;

  constructor(readonly limit: Limit = {}) {}

  run<T>(work: () => T): T | Promise<T> {
    // Many hosts' short pieces of work add up, though none may reach a checkpoint.
    if (!running && timeLeft() <= 0) return Promise.resolve(breathe(this.limit.signal)).then(() => this.run(work));
    const outcome = this.#attempt(work);
    if (!(outcome instanceof Pause)) return outcome;
    const finish = (signal?: AbortSignal) => this.#finish(work, outcome, signal);
    return this.limit.timed?.(finish) ?? finish(this.limit.signal);
  }

  shouldGiveWay(): boolean {
    this.#began ??= now();
    return timeLeft() <= 0 && now() - this.#began > LEAST_WORK_MS;
  }

  #attempt<T>(work: () => T): T | Pause {
    const outer = running;
    running = this;
    this.#began = undefined;
    try {
      return work();
    } catch (error) {
      if (error instanceof Pause) return error;
      throw error;
    } finally {
      running = outer;
    }
  }

  async #finish<T>(work: () => T, first: Pause, signal: AbortSignal | undefined): Promise<T> {
    let pause = first;
    while (pause.errand) {
      await pause.errand(signal);
      await breathe(signal);
      const outcome = this.#attempt(work);
      if (!(outcome instanceof Pause)) return outcome;
      pause = outcome;
    }
    return this.#finishInSlices(work, pause, signal);
  }

  async #finishInSlices<T>(work: () => T, first: Pause, signal: AbortSignal | undefined): Promise<T> {
    let [milliseconds, alarms] = [FIRST_LONG_SLICE_MS, 0];
    for (let pause = first; ; ) {
      await pause.errand?.(signal);
      // In a list, or work that gives a promise would keep the next in line waiting for it.
      const [outcome] = await inSlice({ milliseconds, signal, heedsSignals: alarms < MOST_ALARMS }, (slice) => {
        const start = now();
        const result = this.#attempt(work);
        if (now() - start >= milliseconds) milliseconds *= GROWTH;
        else if (slice.wasAlarmed) alarms++;
        return [result] as const;
      });
      if (!(outcome instanceof Pause)) return outcome;
      pause = outcome;
      if (!pause.errand) await sleep(REST_MS);
    }
  }
}

/**
 * Runs synchronous code that matches a user's patterns, so that a slow match holds up neither other hosts nor `signal`.
 * The code may be begun several times, so it must have no effects.
 */
export function interruptibly<T>(signal: AbortSignal, work: () => T): T | Promise<T> {
  return new Pacer({ signal }).run(work);
}
