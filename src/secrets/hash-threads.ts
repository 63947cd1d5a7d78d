import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { WorkerPool } from '../pacing/worker-pool.ts';

export type HashWork =
  | { kind: 'bcrypt'; password: string; salt: string }
  | { kind: 'crypt'; algorithm: string; start: Uint8Array; key: Uint8Array; salt: Uint8Array; rounds: number };

/** Each thread takes some megabytes. */
const places = new WorkerPool(Math.min(8, availableParallelism()));
const idle: Worker[] = [];

/** Gives bcrypt's whole hash, or the last digest of a crypt in Latin-1. */
export async function hashInThread(work: HashWork): Promise<string> {
  let answer = '';
  await places.each([work], async () => {
    const thread = idle.pop() ?? new Worker(join(import.meta.dirname, 'hash-thread.cjs'), { execArgv: [], env: {} });
    thread.ref();
    thread.postMessage(work);
    [answer] = await once(thread, 'message');
    thread.unref();
    idle.push(thread);
  });
  return answer;
}
