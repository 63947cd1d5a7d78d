import { setTimeout as sleep } from 'node:timers/promises';
import { type ConnectContext, Unreachable } from 'fettle/plugin';
import { DENIED, DROPPED } from './errors.ts';

/** sshd starts to drop connections when ten have not logged in yet. */
const HANDSHAKES_AT_ONCE = 8;
/** A handshake that takes longer gives up its turn, so that dead hosts do not hold up the others behind a proxy. */
const LONGEST_TURN_MS = 3000;
const FEWEST_ATTEMPTS = 4;
const MOST_ATTEMPTS = 40;

interface Gate {
  inside: number;
  readonly waiting: (() => void)[];
}

const createPacer = () => ({ gates: new Map<string, Gate>(), successes: 0 });

async function inTurn<T>(gate: Gate, work: () => Promise<T>): Promise<T> {
  if (gate.inside < HANDSHAKES_AT_ONCE) gate.inside++;
  else await new Promise<void>((resolve) => gate.waiting.push(resolve));
  let left = false;
  const leave = () => {
    if (left) return;
    left = true;
    clearTimeout(timer);
    const next = gate.waiting.shift();
    if (next) next();
    else gate.inside--;
  };
  const timer = setTimeout(leave, LONGEST_TURN_MS);
  return work().finally(leave);
}

/**
 * Runs a handshake when few others are under way to `server`. If it is dropped it is tried again, for as long as
 * other logins succeed: several addresses may be one busy server.
 */
export async function paced<T>(server: string, context: ConnectContext, handshake: () => Promise<T>): Promise<T> {
  const pacer = context.shared(createPacer);
  const gate = pacer.gates.get(server) ?? { inside: 0, waiting: [] };
  pacer.gates.set(server, gate);
  let lastProgress = 0;
  let successes = pacer.successes;
  for (let attempt = 1; ; attempt++) {
    try {
      const result = await inTurn(gate, handshake);
      pacer.successes++;
      return result;
    } catch (error) {
      if (pacer.successes > successes) lastProgress = attempt;
      successes = pacer.successes;
      const dropped = error instanceof Unreachable && error.code === DROPPED;
      if (!dropped || attempt - lastProgress >= FEWEST_ATTEMPTS || attempt >= MOST_ATTEMPTS) throw error;
    }
    await sleep((0.5 + Math.random()) * Math.min(50 * 2 ** attempt, 1000), undefined, { signal: context.signal });
  }
}

/** The `retries` setting. A refused login is not repeated, since that could lock the account. */
export async function withRetries<T>(retries: number, signal: AbortSignal, connect: () => Promise<T>): Promise<T> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await connect();
    } catch (error) {
      if (attempt >= retries || !(error instanceof Unreachable) || error.code === DENIED) throw error;
    }
    await sleep(Math.min(2 ** attempt - 1, 30) * 1000, undefined, { signal });
  }
}
