import { lacks } from '../../config/version-rules.ts';
import { FettleError } from '../../diagnostics/diagnostic.ts';
import { unlessAborted } from '../../helpers/concurrency.ts';
import type { Limit } from '../../pacing/pacer.ts';
import { announceDeadline } from '../../pacing/slices.ts';
import { keywordValue } from '../../playbook/keywords.ts';
import type { Task } from '../../playbook/task.ts';
import { ModuleFailure } from '../../plugin/module.ts';
import type { Scope } from '../../template/model/contracts.ts';
import type { Job } from './job.ts';
import { tryRendering } from './lenient.ts';

type TimedJob = Pick<Job, 'services' | 'task'>;

export class TimedOut extends ModuleFailure {
  constructor(seconds: number, { services }: TimedJob) {
    super(
      `Timed out after ${seconds} second(s).`,
      lacks(services.project.settings, 'timedout') ? {} : { timedout: { period: seconds } },
      'raise "timeout", or set it to 0 for none',
    );
  }
}

/** Ansible's bound, which is over three years. */
const LONGEST = 100_000_000;

export function checkTimeout(seconds: number, { lineage }: Task): number {
  if (seconds >= 0 && seconds <= LONGEST) return seconds;
  throw new FettleError({
    code: 'bad-timeout',
    summary: `Timeout ${seconds} is invalid: it must be from 0 to ${LONGEST} seconds`,
    span: lineage.keywords.timeout?.span,
    hint: 'use 0 for none',
  });
}

/** The signal of each job's module, while it runs under a timeout. */
const underWay = new WeakMap<TimedJob, AbortSignal>();

export function withTaskTimeout<T>(
  job: TimedJob,
  seconds: number,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  if (seconds <= 0) return work(job.services.signal);
  const timed = (signal: AbortSignal) => {
    underWay.set(job, signal);
    return work(signal);
  };
  return withTimeout(seconds, job.services.signal, () => new TimedOut(seconds, job), timed).finally(() =>
    underWay.delete(job),
  );
}

/**
 * As in Ansible, `timeout` starts with the module, and a slow lookup in an argument does not count. But an argument or
 * a condition that computes for that long is stopped too.
 */
export function renderLimit(job: TimedJob, scope: Scope): Limit {
  const { signal } = job.services;
  return {
    signal,
    async timed(rest) {
      const running = underWay.get(job);
      if (running) return rest(running);
      const seconds = await timeoutOf(job, scope);
      return seconds > 0 ? withTimeout(seconds, signal, () => new TimedOut(seconds, job), rest) : rest(signal);
    },
  };
}

/** One that cannot be worked out yet counts as none. The task reports it when it is prepared. */
async function timeoutOf({ services: { project }, task }: TimedJob, scope: Scope): Promise<number> {
  const templar = project.templarWithoutLookups({ get: (name) => scope.get(name), names: () => scope.names() });
  const read = () => keywordValue(task.lineage.keywords, 'timeout', templar) ?? project.settings.taskTimeout;
  return (await tryRendering(templar, read)) ?? 0;
}

/** Aborting the signal stops the command on the host. Work that ignores it is left behind. */
export async function withTimeout<T>(
  seconds: number,
  outer: AbortSignal,
  reason: () => Error,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  outer.throwIfAborted();
  const limit = new AbortController();
  const stopWithRun = () => limit.abort(outer.reason);
  const timer = setTimeout(() => limit.abort(reason()), Math.min(seconds * 1000, 2 ** 31 - 1));
  const withdraw = announceDeadline(limit.signal, seconds * 1000);
  outer.addEventListener('abort', stopWithRun);
  try {
    return await unlessAborted(work(limit.signal), limit.signal);
  } finally {
    clearTimeout(timer);
    withdraw();
    outer.removeEventListener('abort', stopWithRun);
  }
}
