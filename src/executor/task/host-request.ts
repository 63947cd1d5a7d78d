import type { Templar } from '../../template/contracts.ts';
import type { Dict } from '../../values/value.ts';
import type { HostRequest } from '../connections/connections.ts';
import { type Job, templarFor } from './job.ts';
import type { Target } from './prepare.ts';

interface Circumstances {
  readonly templar: Templar;
  readonly locals?: Dict;
  readonly signal: AbortSignal;
  /** Whether commands' output is passed on as it appears. */
  readonly live?: boolean;
}

/** A delegate is connected to with its own variables. */
export function hostRequest(job: Job, target: Target, { templar, locals, signal, live }: Circumstances): HostRequest {
  const { run, info, host } = job;
  const { delegate = host } = target;
  return {
    name: delegate.name,
    templar: delegate === host ? templar : templarFor(job, locals, delegate),
    keywords: target.connection,
    environment: target.environment,
    cwd: job.play.play.folder,
    signal,
    onOutput: live
      ? (stream, text) => run.project.emit({ type: 'output', task: info, host: host.name, stream, text })
      : undefined,
  };
}
