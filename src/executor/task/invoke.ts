import { FettleError } from '../../diagnostics/diagnostic.ts';
import { ModuleFailure, type ModuleResult } from '../../plugin/module.ts';
import { BadOption } from '../../plugin/options/options.ts';
import { runModule, WrongSession } from '../../plugin/run-module.ts';
import { StepFailed } from '../../session/host.ts';
import { fromPlain } from '../../values/plain.ts';
import { str } from '../../values/repr.ts';
import { type Dict, isDict } from '../../values/value.ts';
import type { Callee } from '../callee/callee.ts';
import { CallContext, type Surroundings } from './call-context.ts';
import type { Job } from './job.ts';
import { withLines } from './outcome.ts';
import type { PreparedCall } from './prepare.ts';
import { TimedOut, withTaskTimeout } from './timeout.ts';

/** What a module meets when it reads an option as a pattern, as words or as an encoding. */
const BAD_VALUE = ['invalid-regex', 'unbalanced-quotes', 'invalid-value'];

/**
 * Whether an error is the module's own answer, which `failed_when` and `until` may judge. A missing file on the
 * controller, a broken template or a refused sudo is not: the module never got to look.
 */
export function isAnswer(error: unknown, { module }: Callee): boolean {
  if (error instanceof BadOption) return module !== undefined && error.diagnostic.code !== 'unsupported-option';
  // The same faults in a template have a place.
  if (error instanceof FettleError && BAD_VALUE.includes(error.code))
    return module !== undefined && !error.diagnostic.span;
  return (error instanceof ModuleFailure && !(error instanceof TimedOut)) || error instanceof StepFailed;
}

/** Calls the task's action or module once, and leaves the outcome in `surroundings.outcome`. */
export async function invoke(job: Job, call: PreparedCall, surroundings: Surroundings): Promise<void> {
  const { outcome } = surroundings;
  const work = (signal: AbortSignal) => perform(new CallContext(job, call, surroundings, signal));
  // Waiting for other hosts is not part of the task's time.
  if (call.timeout > 0 && call.callee.module) await surroundings.gate.admit({ kind: 'turn' });
  try {
    outcome.result = await withTaskTimeout(job, call.timeout, work);
  } catch (error) {
    if (!(error instanceof WrongSession)) throw error;
    const { module, runsOn, kind } = error;
    throw new WrongSession(module, runsOn, kind, job.services.project.plugins.catalogued.onWindows(module));
  }
}

export async function perform(context: CallContext): Promise<Dict> {
  const { call } = context;
  const { callee, args } = call;
  if (call.async > 0 && (callee.action ? !callee.action.judgesAsync : callee.module.async === 'never')) {
    throw new FettleError({ code: 'not-async', summary: `This action (${callee.name}) does not support async.` });
  }
  context.beforeCalling(callee.name, callee.action ?? callee.module, args);
  if (callee.action) {
    const warn = (message: string) => context.warn(message);
    const parsed = callee.action.options?.parse(args, {
      owner: callee.name,
      secrets: context.controller.secrets,
      warn,
    });
    return context.complete(toResult(await callee.action.run(parsed ?? args, context)));
  }
  if (call.async > 0) return context.complete(await (await import('./async-task.ts')).runAsync(callee.module, context));
  return context.complete(moduleResult(await runModule(callee.module, args, context, callee.name)));
}

function toResult(returned: ModuleResult | Dict): Dict {
  const result = isDict(returned) ? new Map(returned) : fromPlain(returned);
  if (!result.has('changed')) result.set('changed', false);
  if (!isDict(returned) && returned.skipped === 'early') return result.set('skipped', true);
  // A result that gives no verdict is judged by its exit code.
  if (!result.has('failed')) result.set('failed', result.has('rc') && str(result.get('rc') ?? 0) !== '0');
  return result;
}

export const moduleResult = (returned: ModuleResult | Dict): Dict => withLines(toResult(returned));
