// Says for how long synchronous work may hold the event loop, and lets long work take its turn.
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { heldSince, now } from './event-loop.ts';
import { signalMark } from './pending-signals.ts';

/** What any work gets without asking. */
const USUAL_SLICE_MS = 1000;
const SHORTEST_SLICE_MS = 100;
/** A task that waits for a host has the controller for this long before its timeout, so as not to fail for another's work. */
const QUIET_MS = 1000;
const LOOK_FOR_SIGNALS_MS = 100;

/** The timeouts that are running, by the signal that each will abort. */
const deadlines = new Map<AbortSignal, number>();
/** The signals of work that waits for a slice, or has one. */
const computing: (AbortSignal | undefined)[] = [];
let slice: Slice | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** Gives the function that withdraws it. */
export function announceDeadline(signal: AbortSignal, milliseconds: number): () => void {
  deadlines.set(signal, now() + milliseconds);
  return () => deadlines.delete(signal);
}

export const hasDeadline = (signal: AbortSignal | undefined): boolean => signal !== undefined && deadlines.has(signal);

function nextDeadline(): number {
  let next = Number.POSITIVE_INFINITY;
  for (const [signal, at] of deadlines) next = Math.min(next, computing.includes(signal) ? at : at - QUIET_MS);
  return next;
}

/** The milliseconds until the work that is running should give way. */
export function timeLeft(): number {
  if (slice) return slice.timeLeft();
  const held = now() - heldSince();
  if (held < SHORTEST_SLICE_MS) return SHORTEST_SLICE_MS - held;
  return Math.min(USUAL_SLICE_MS - held, nextDeadline() - now());
}

export class Slice {
  /** Whether it was ended because a signal seemed to have come. */
  wasAlarmed = false;
  readonly #end: number;
  #lookedAt = now();

  constructor(
    milliseconds: number,
    private readonly mark: number | undefined,
  ) {
    this.#end = Math.min(now() + milliseconds, nextDeadline());
  }

  timeLeft(): number {
    const time = now();
    if (this.mark !== undefined && time - this.#lookedAt > LOOK_FOR_SIGNALS_MS) {
      this.#lookedAt = time;
      this.wasAlarmed ||= signalMark() !== this.mark;
    }
    return this.wasAlarmed ? 0 : this.#end - time;
  }
}

export interface SliceRequest {
  readonly milliseconds: number;
  readonly signal: AbortSignal | undefined;
  readonly heedsSignals: boolean;
}

/** Runs `work` with a long slice, after other long work and once the rest of the run has had a turn. */
export function inSlice<T>(request: SliceRequest, work: (slice: Slice) => T): Promise<T> {
  const { milliseconds, signal, heedsSignals } = request;
  const asked = now();
  const isOthersTurn = () =>
    nextDeadline() < now() + SHORTEST_SLICE_MS ||
    (now() < asked + QUIET_MS && [...deadlines.keys()].some((other) => !computing.includes(other)));
  computing.push(signal);
  const done = queue.then(async () => {
    try {
      let mark: number;
      do mark = await drainSignals(signal);
      while (isOthersTurn());
      slice = new Slice(milliseconds, heedsSignals ? mark : undefined);
      return work(slice);
    } finally {
      slice = undefined;
      computing.splice(computing.indexOf(signal), 1);
    }
  });
  queue = done.catch(() => {});
  return done;
}

/** Lets signals be heard, and gives a mark from before the last look for them. */
async function drainSignals(signal: AbortSignal | undefined): Promise<number> {
  signal?.throwIfAborted();
  await sleep(1);
  const mark = signalMark();
  await nextTurn();
  signal?.throwIfAborted();
  return mark;
}
