import { Unsupported } from '../../plugin/fallback.ts';
import { ModuleFailure, type ModulePlugin } from '../../plugin/module.ts';
import { requireSession } from '../../plugin/run-module.ts';
import { WindowsJob } from '../../plugin/windows-job.ts';
import { isWindowsModule } from '../../plugin/windows-session.ts';
import { Unreachable } from '../../session/host.ts';
import type { Dict } from '../../values/value.ts';
import type { CallContext } from './call-context.ts';
import { moduleResult } from './invoke.ts';
import { GRACE_SECONDS, SILENCE_MS, tooSlow } from './job-runner.ts';
import { isSet } from './outcome.ts';

/** The job's limit starts once its C# is compiled, which this allows for. */
const START_SECONDS = 30;

export async function runOnWindows(
  module: ModulePlugin,
  context: CallContext,
  id: string,
  announce: (job: WindowsJob, state: 'poll' | 'ok' | 'failed', result: Dict) => void,
): Promise<Dict> {
  const { args, async: limit, poll, callee } = context.call;
  await requireSession(module, context, callee.name);
  if (!isWindowsModule(module))
    throw new Unsupported(`${callee.name} cannot run with async on Windows, where only PowerShell modules can`);
  const { session, request } = await module.windowsRequest(args, context);
  const job = await WindowsJob.open(context, id, session);
  await job.launch(request, limit, tooSlow(limit));
  if (poll <= 0) return job.describe(false).set('changed', true).set('failed', false);

  const startedAt = Date.now();
  const elapsed = () => (Date.now() - startedAt) / 1000;
  let polls = 0;
  // It looks sooner than `poll` asks at first, so that a short job does not wait out a whole interval.
  for (let pause = 0.2; elapsed() < limit + START_SECONDS + GRACE_SECONDS; pause = Math.min(pause * 1.5, poll)) {
    await context.wait(pause);
    const status = await statusIfReachable(job);
    if (status && isSet(status, 'finished')) {
      await job.erase();
      const result = moduleResult(status);
      announce(job, isSet(result, 'failed') ? 'failed' : 'ok', result);
      return result;
    }
    for (; elapsed() >= (polls + 1) * poll; polls++) announce(job, 'poll', job.describe(false));
  }
  throw new ModuleFailure(tooSlow(limit));
}

/** The job may be restarting the network. */
async function statusIfReachable(job: WindowsJob): Promise<Dict | undefined> {
  const silence = AbortSignal.timeout(SILENCE_MS + START_SECONDS * 1000);
  try {
    const status = await job.status(job.session.until(silence));
    if (!status) throw new ModuleFailure(`the job's file ${job.file} has gone`);
    return status;
  } catch (error) {
    if (!(error instanceof Unreachable) && error !== silence.reason) throw error;
    await job.session.disconnect();
    return undefined;
  }
}
