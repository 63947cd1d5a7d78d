import { FettleError, placeOf } from '../../diagnostics/diagnostic.ts';
import type { InnerCall, InnerCalls } from '../../plugin/inner-calls.ts';
import { fromPlain } from '../../values/plain.ts';
import type { Dict } from '../../values/value.ts';
import { CallContext } from './call-context.ts';
import { isAnswer, perform } from './invoke.ts';
import { defaultsFor } from './module-defaults.ts';
import { failureOf, newOutcome } from './outcome.ts';
import { hostRequest } from './target.ts';

export function innerCalls(context: CallContext): InnerCalls {
  const { job, call, surroundings, signal } = context;
  const { play } = job.play;
  return {
    keywords: fromPlain({
      _uuid: job.task.lineage.id,
      action: call.callee.name,
      name: context.taskName,
      async_val: call.async,
      poll: call.poll,
      check_mode: call.check,
      diff: call.diff,
      no_log: call.noLog,
      timeout: call.timeout,
      delegate_to: call.delegate?.name ?? null,
      delegate_facts: call.delegateFacts,
      environment: call.environment instanceof FettleError ? [] : [Object.fromEntries(call.environment)],
      collections: job.task.lineage.collections,
      tags: job.task.lineage.tags,
      register: job.task.register ?? null,
      vars: job.task.fields.mapping('vars')?.dict ?? {},
      loop: job.task.loop?.value ?? null,
    }),
    setting: fromPlain({
      id: play.lineage.id,
      name: play.name,
      hosts: play.fields.oneOrMore('hosts').map(({ value }) => value),
      place: placeOf(job.task.span),
      options: job.services.commandLine(),
    }),
    collections: job.task.lineage.collections,
    get loginHost() {
      const request = hostRequest(job, call, { ...surroundings, signal });
      const templar = request.templar.with(fromPlain({ ansible_become: false }));
      return job.services.connections.host({ ...request, templar });
    },
    perform: (inner) => performWithin(context, inner),
  };
}

async function performWithin(
  outer: CallContext,
  { callee, variables, check, diff, ...inner }: InnerCall,
): Promise<Dict> {
  const { job, surroundings, signal } = outer;
  const [outcome, templar] = [newOutcome(), surroundings.templar.with(variables)];
  const defaults = await templar.settle(() => defaultsFor(callee.name, job, templar));
  const args = new Map([...(callee.name === outer.call.callee.name ? [] : (defaults ?? [])), ...inner.args]);
  const call = { ...outer.call, callee, args, check, diff, async: inner.async ? outer.call.async : 0 };
  try {
    return await perform(new CallContext(job, call, { ...surroundings, templar, outcome, locals: new Map() }, signal));
  } catch (error) {
    if (!isAnswer(error, callee)) throw error;
    return failureOf(error).result;
  } finally {
    surroundings.outcome.updates.push(...outcome.updates);
  }
}
