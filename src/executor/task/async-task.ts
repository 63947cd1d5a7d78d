import { setTimeout as sleep } from 'node:timers/promises';
import { AsyncJob, tooSlow } from '../../plugin/async-job.ts';
import { ModuleFailure, type ModulePlugin } from '../../plugin/module.ts';
import { runModule } from '../../plugin/run-module.ts';
import { type Command, type Host, Unreachable } from '../../session/host.ts';
import { parseBoolean } from '../../values/boolean.ts';
import type { Dict } from '../../values/value.ts';
import { CallContext } from './call-context.ts';
import { moduleResult, withTimeout } from './invoke.ts';
import { Execution, isSet } from './outcome.ts';

/** How long past its limit a job's host may stay out of reach. */
const GRACE_SECONDS = 10;

/**
 * `command` and `shell` are detached on the host, so they survive a lost connection and the end of the run. Any other
 * module is logic on the controller: it goes on beside later tasks, and the run waits for it before it ends.
 */
export async function runAsync(module: ModulePlugin, context: CallContext): Promise<Dict> {
  const { job: task, call } = context;
  const job = await AsyncJob.open(context, `j${Math.floor(Math.random() * 1e12)}.${process.pid}`);
  const isCommand = task.task.action === 'command' || task.task.action === 'shell';
  if (isCommand) await startCommand(module, job, context);
  else if (call.poll <= 0) await startInBackground(module, job, context);
  if (call.poll <= 0) return job.describe(false).set('changed', true).set('failed', false);

  const result = isCommand
    ? await awaitCommand(job, context)
    : new Map([...(await runLimited(module, context, context.signal)), ...job.describe(true)]);
  announce(isSet(result, 'failed') ? 'failed' : 'ok', job, result, context);
  return result;
}

class Detached extends Error {}

/** The module does its own checks, such as `creates` and check mode, and is left at the point where it would run the command. */
async function startCommand(module: ModulePlugin, job: AsyncJob, context: CallContext): Promise<void> {
  const { job: task, call, surroundings, signal, host } = context;
  const detach = async (command: Command) => {
    const refusal = await job.detach(command, {
      cmd: task.task.action === 'shell' ? (command.argv.at(-1) ?? '') : [...command.argv],
      limit: call.async,
      strip: parseBoolean(call.args.get('strip_empty_ends') ?? true) !== false,
    });
    if (refusal) return refusal;
    throw new Detached();
  };
  const detaching = new Proxy<Host>(host, {
    get(target, name: keyof Host) {
      const member = name === 'run' ? detach : target[name];
      return typeof member === 'function' ? member.bind(target) : member;
    },
  });
  try {
    const inner = new CallContext(task, call, surroundings, signal, detaching);
    await job.record(moduleResult(await runModule(module, call.args, inner, call.callee.name)));
  } catch (error) {
    if (error instanceof ModuleFailure) await job.record(resultOf(error));
    else if (!(error instanceof Detached)) throw error;
  }
}

function resultOf(error: unknown): Dict {
  const execution = new Execution();
  execution.failWith(error, undefined);
  return execution.result;
}

async function startInBackground(module: ModulePlugin, job: AsyncJob, context: CallContext): Promise<void> {
  const { run } = context.job;
  const writer = await AsyncJob.open(apart(context, run.signal), job.id);
  await writer.record(job.describe(false));
  const work = runLimited(module, context, run.signal).catch(resultOf);
  run.background.push(work.then((result) => writer.record(result)).catch(() => {}));
}

/** A context of its own, since the task's has moved on by the time this ends. */
function apart({ job, call, surroundings }: CallContext, signal: AbortSignal): CallContext {
  return new CallContext(
    job,
    call,
    { ...surroundings, locals: new Map(surroundings.locals), execution: new Execution() },
    signal,
  );
}

function runLimited(module: ModulePlugin, context: CallContext, outer: AbortSignal): Promise<Dict> {
  const { args, callee, async: limit } = context.call;
  const work = async (signal: AbortSignal) =>
    moduleResult(await runModule(module, args, apart(context, signal), callee.name));
  return withTimeout(limit, outer, () => new ModuleFailure(tooSlow(limit)), work);
}

/** Looks sooner than `poll` asks at first, so that a short job does not wait out a whole interval. */
async function awaitCommand(job: AsyncJob, context: CallContext): Promise<Dict> {
  const { call, signal } = context;
  const started = performance.now();
  const elapsed = () => (performance.now() - started) / 1000;
  for (
    let [pause, polls] = [0.01, 1];
    elapsed() < call.async + GRACE_SECONDS;
    pause = Math.min(pause * 1.5, call.poll)
  ) {
    await sleep(pause * 1000, undefined, { signal });
    // The job may be restarting the network or sshd.
    const status = await job.status().catch((error) => {
      if (error instanceof Unreachable) return job.describe(false);
      throw error;
    });
    if (!status) throw new ModuleFailure(`the job's file ${job.file} has gone`);
    if (isSet(status, 'finished')) {
      await job.erase();
      return moduleResult(status);
    }
    for (; elapsed() >= polls * call.poll; polls++) announce('poll', job, status, context);
  }
  throw new ModuleFailure(tooSlow(call.async));
}

function announce(
  state: 'poll' | 'ok' | 'failed',
  job: AsyncJob,
  result: Dict,
  { job: { run, info, host }, call }: CallContext,
): void {
  const shown = call.noLog ? job.describe(state !== 'poll') : result;
  run.project.emit({ type: 'async', task: info, host: host.name, state, jobId: job.id, result: shown });
}
