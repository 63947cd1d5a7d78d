import type { Host } from '../session/host.ts';
import { sh } from '../session/script.ts';
import { microsecondsNow } from '../values/dates/calendar.ts';

/** `date` gives whole seconds, and clocks that are kept in step still differ a little. */
const SAME_CLOCK_SECONDS = 5;

interface Reading {
  /** How many seconds the host's wall clock is ahead of UTC on the controller, if its answer made sense. */
  readonly ahead?: number;
  /** When the host answered, in microseconds. */
  readonly readAt: number;
}

/** `answer` is what `date '+%s %z'` has just printed, and `askedAt` is in microseconds. */
function readingOf(answer: string, askedAt: number): Reading {
  const readAt = microsecondsNow();
  const [, epoch, sign, hours, minutes] = /^(\d{1,11}) ([+-])(\d\d)(\d\d)$/m.exec(answer) ?? [];
  if (!epoch) return { readAt };
  const zone = (sign === '-' ? -60 : 60) * (Number(hours) * 60 + Number(minutes));
  const drift = Number(epoch) - Math.floor(readAt / 1e6);
  const isInStep = Number(epoch) >= askedAt / 1e6 - SAME_CLOCK_SECONDS && drift <= SAME_CLOCK_SECONDS;
  return { readAt, ahead: zone + (isInStep ? 0 : drift) };
}

/** What is known of a host's clock. Facts tell it, which spares the first command a `date` of its own. */
class Clock {
  #reading?: Promise<Reading | undefined>;

  learn(answer: string, askedAt: number): void {
    this.#reading = Promise.resolve(readingOf(answer, askedAt));
  }

  /** Undefined if the host could not be asked. The caller's own request then reports why. */
  read(host: Host): Promise<Reading | undefined> {
    const askedAt = microsecondsNow();
    this.#reading ??= host.probe(sh`exec date '+%s %z'`).then(
      ({ stdout }) => readingOf(stdout, askedAt),
      () => {
        this.#reading = undefined;
        return undefined;
      },
    );
    return this.#reading;
  }
}

const newClock = async () => new Clock();

/** It is read again after a change, which may be of the time zone. A task that sets its own time zone shares it with no other. */
export const clockOf = (host: Host): Promise<Clock> =>
  host.environment.has('TZ') ? newClock() : host.once(newClock, { untilChange: true });
