import { setTimeout } from 'node:timers/promises';
import { FettleError, type Problem } from '../../diagnostics/diagnostic.ts';
import type { Workshop } from './workshop.ts';

/** The pauses double from half a second: a rate limit gets about a minute to pass, and anything else 3.5 seconds. */
export const RETRIES = { rateLimit: 7, mishap: 3 };
const FIRST_PAUSE_SECONDS = 0.5;
const LONGEST_PAUSE_SECONDS = 60;

/** A failure that may be gone at the next attempt. */
export class PassingFailure extends FettleError {
  constructor(
    problem: Problem,
    readonly retries: number,
    /** The server's Retry-After header: seconds, or a date. */
    readonly retryAfter = '',
  ) {
    super(problem);
  }
}

export async function withRetries<T>({ say, signal }: Workshop, attempt: () => Promise<T>): Promise<T> {
  for (let retries = 0; ; retries++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof PassingFailure) || retries >= error.retries || signal.aborted) throw error;
      const wanted = secondsUntil(error.retryAfter) ?? FIRST_PAUSE_SECONDS * 2 ** retries;
      const seconds = Math.min(wanted, LONGEST_PAUSE_SECONDS);
      say(`Trying again in ${seconds} s: ${error.message}`);
      await setTimeout(seconds * 1000, undefined, { signal });
    }
  }
}

function secondsUntil(time: string): number | undefined {
  const seconds = /^\d+$/.test(time) ? Number(time) : Math.ceil((Date.parse(time) - Date.now()) / 1000);
  return Number.isNaN(seconds) ? undefined : Math.max(seconds, 0);
}
