// Signals, timers and hosts' replies are heard only when the event loop turns, and awaiting alone does not turn it.
import { setImmediate as nextTurn } from 'node:timers/promises';

const LONGEST_BREATH_MS = 25;

/** In milliseconds. `performance` takes a while to load, and a play may set the controller's date. */
export const now = (): number => process.uptime() * 1000;

let hold: { readonly since: number; readonly over: Promise<void> } | undefined;

/** When code was first seen to be running in this turn of the event loop. */
export const heldSince = (): number => currentHold().since;

function currentHold() {
  hold ??= {
    since: now(),
    over: nextTurn().then(() => {
      hold = undefined;
    }),
  };
  return hold;
}

/** Await this in any loop that may never wait for a host. It also ends the loop once `signal` is aborted. */
export function breathe(signal?: AbortSignal): Promise<void> | undefined {
  signal?.throwIfAborted();
  const { since, over } = currentHold();
  return now() - since < LONGEST_BREATH_MS ? undefined : over.then(() => signal?.throwIfAborted());
}
