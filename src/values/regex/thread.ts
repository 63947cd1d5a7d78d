import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { Found } from './syntax.ts';

/** Each takes some megabytes, and a share of the processors. */
const MOST_THREADS = Math.min(8, 2 * availableParallelism());
const TICK_MS = 50;

/** V8 compiles a pattern to machine code only for its second use. A match's `input` is left behind, to save a copy. */
const PROGRAM = `
const { parentPort, workerData: { regExp, text, from } } = require('node:worker_threads');
regExp.exec('');
regExp.lastIndex = from;
const found = regExp.exec(text);
parentPort.postMessage(found && Object.assign([...found], { index: found.index }));`;

let threads = 0;

/** Ends when `signal` is aborted, or when `clock`, which is told of the time that passes, throws. */
export async function execInThread(
  workerData: { regExp: RegExp; text: string; from: number },
  signal: AbortSignal | undefined,
  clock: (milliseconds: number) => void,
): Promise<Found | null> {
  while (threads >= MOST_THREADS) await sleep(TICK_MS, undefined, { signal });
  signal?.throwIfAborted();
  const worker = new Worker(PROGRAM, { eval: true, workerData, execArgv: [], env: {} });
  threads++;
  try {
    const answer = once(worker, 'message', { signal });
    for (;;) {
      const message = await Promise.race([answer, sleep(TICK_MS)]);
      if (message) return message[0];
      clock(TICK_MS);
    }
  } finally {
    await worker.terminate();
    threads--;
  }
}
