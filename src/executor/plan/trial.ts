import { messageOf } from '../../diagnostics/diagnostic.ts';
import type { Proposal } from '../../plugin/module.ts';
import { str } from '../../values/repr.ts';
import type { Callee } from '../callee/callee.ts';
import type { Cause, Effect } from '../effects/gate.ts';
import { digestOf } from '../saved/digest.ts';
import type { Surroundings } from '../task/call-context.ts';
import { invoke } from '../task/invoke.ts';
import type { Job } from '../task/job.ts';
import { isSet, type TaskOutcome } from '../task/outcome.ts';
import type { PreparedCall } from '../task/prepare.ts';

/** One call of a task's module or action, with all that it takes to make it. */
export interface Call {
  readonly job: Job;
  readonly call: PreparedCall;
  readonly surroundings: Surroundings;
}

/** All that a call said and did when it was tried. */
export interface Trial extends Pick<TaskOutcome, 'result' | 'diffs' | 'unpredictable'> {
  readonly proposals: readonly Proposal[];
  /** The digests of what its templates came out as. */
  readonly renderings: readonly string[];
  readonly effects: readonly Effect['kind'][];
  /** What it threw. */
  readonly thrown?: { readonly error: unknown };
}

/** Makes the call in diff mode, whose differences stay out of the outcome unless the task asked for them. */
export async function invokeWithDiffs({ job, call, surroundings }: Call): Promise<TaskOutcome['diffs']> {
  const { outcome } = surroundings;
  try {
    await invoke(job, { ...call, diff: true }, surroundings);
    return outcome.diffs;
  } finally {
    if (!call.diff) {
      outcome.diffs = undefined;
      outcome.result.delete('diff');
    }
  }
}

export async function tryCall({ job, call, surroundings }: Call, permit?: Cause['permit']): Promise<Trial> {
  const proposals: Proposal[] = [];
  const renderings: string[] = [];
  const effects: Effect['kind'][] = [];
  const gate = surroundings.gate.within({ check: call.check, permit }, ({ kind }) => void effects.push(kind));
  const propose = async (proposal: Proposal) => {
    if (proposal.kind === 'rendering') renderings.push(digestOf(proposal.rendered));
    else proposals.push(proposal);
  };
  try {
    const diffs = await invokeWithDiffs({ job, call, surroundings: { ...surroundings, gate, propose } });
    const { result, unpredictable } = surroundings.outcome;
    return { result, diffs, unpredictable, proposals, renderings, effects };
  } catch (error) {
    return { result: new Map(), unpredictable: false, proposals, renderings, effects, thrown: { error } };
  }
}

export const hasFailed = ({ thrown, result }: Trial): boolean => thrown !== undefined || isSet(result, 'failed');

/** It was skipped, or it failed or warned on account of check mode, as devices' modules do for most commands. */
export function declinesCheckMode({ unpredictable, thrown, result }: Trial): boolean {
  const said = [
    thrown && messageOf(thrown.error),
    isSet(result, 'failed') && result.get('msg'),
    result.get('warnings'),
  ];
  return unpredictable || said.some((text) => text && /check[_ ]mode/i.test(str(text)));
}

export const hasWritten = (effects: Trial['effects']): boolean =>
  effects.includes('steps') || effects.includes('write');

export const isUsersOwn = ({ job, call: { callee } }: Call): boolean =>
  job.services.project.plugins.isUsersOwn(callee.action ?? callee.module);

/** Such as `debug`, `add_host` and `pause`: those of fettle's own actions that work on the run need no place in a plan. */
export function isBookkeeping({ services: { project } }: Job, callee: Callee | undefined): boolean {
  if (!callee?.action || project.plugins.isUsersOwn(callee.action)) return false;
  const { readsAhead, oncePerBatch } = callee.action;
  return Boolean(readsAhead || oncePerBatch || project.plugins.catalogued.traitsOf(callee.name).gives);
}
