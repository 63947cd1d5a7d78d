import { AsyncJob } from '../../plugin/async-job.ts';
import { ModuleFailure, type ModulePlugin } from '../../plugin/module.ts';
import { requireSession, runModule } from '../../plugin/run-module.ts';
import type { Dict } from '../../values/value.ts';
import { CallContext } from './call-context.ts';
import { isAnswer, moduleResult } from './invoke.ts';
import { JobRunner, tooSlow } from './job-runner.ts';
import { failureOf, isSet } from './outcome.ts';
import { withTimeout } from './timeout.ts';

/** The module reads and decides as usual, and the host carries out its steps alone. */
export async function runAsync(module: ModulePlugin, context: CallContext): Promise<Dict> {
  const { call, signal, host } = context;
  const id = `j${Math.floor(Math.random() * 1e12)}.${process.pid}`;
  const announce = (job: Pick<AsyncJob, 'describe'>, state: 'poll' | 'ok' | 'failed', result: Dict) => {
    const { services, info } = context.job;
    const shown = call.noLog ? job.describe(state !== 'poll') : result;
    services.project.emit({ type: 'async', task: info, host: context.hostName, state, jobId: id, result: shown });
  };
  if ((await context.sessionKind()) === 'powershell')
    return (await import('./windows-async.ts')).runOnWindows(module, context, id, announce);
  await requireSession({ runsOn: ['posix'] }, context, `${call.callee.name} with async`);
  await requireSession(module, context, call.callee.name);
  const job = await AsyncJob.open(context, id);
  await host.awaitTurn();
  const onPoll = () => announce(job, 'poll', job.describe(false));
  const wait = (seconds: number) => context.wait(seconds);
  const runner = new JobRunner(job, host, { limit: call.async, poll: call.poll, wait, onPoll });
  try {
    const own = await runLimited(module, context, runner);
    if (call.poll <= 0) {
      if (own) await job.record(own);
      else job.giveHeadStart();
      return job.describe(false).set('changed', true).set('failed', false);
    }
    const result = own ? new Map([...own, ...job.describe(true)]) : await awaitResult(job, runner);
    await job.erase({ whole: true });
    announce(job, isSet(result, 'failed') ? 'failed' : 'ok', result);
    return result;
  } catch (error) {
    const summary = `the async job ${job.id} is still running on ${call.delegate?.name ?? context.hostName}`;
    if (runner.isRunning && signal.aborted)
      context.controller.report({ severity: 'warning', code: 'left-running', summary });
    throw error;
  }
}

/** Undefined once the host has taken over. The module's own failure is a result like any other. */
async function runLimited(module: ModulePlugin, outer: CallContext, runner: JobRunner): Promise<Dict | undefined> {
  const { job, call, surroundings } = outer;
  const work = async (signal: AbortSignal) => {
    const context = new CallContext(job, call, { ...surroundings, detacher: runner }, signal);
    const running = runModule(module, call.args, context, call.callee.name);
    return Promise.race([running.then((result) => context.withAsides(moduleResult(result))), runner.handedOver]);
  };
  const late = () => new ModuleFailure(tooSlow(call.async));
  try {
    return await withTimeout(runner.patience, outer.signal, late, work);
  } catch (error) {
    if (!isAnswer(error, call.callee)) throw error;
    return failureOf(error).result;
  }
}

function awaitResult(job: AsyncJob, runner: JobRunner): Promise<Dict> {
  return runner.poll(async (host) => {
    const status = await job.status(host);
    if (!status) throw new ModuleFailure(`the job's file ${job.file} has gone`);
    return isSet(status, 'finished') ? moduleResult(status) : undefined;
  });
}
