import { FettleError, type Problem } from '../../diagnostics/diagnostic.ts';
import type { Proposal } from '../../plugin/module.ts';
import type { Effect } from '../effects/gate.ts';
import { digestOf } from '../saved/digest.ts';
import { invoke } from '../task/invoke.ts';
import { isSet, newOutcome } from '../task/outcome.ts';
import type { PreparedCall } from '../task/prepare.ts';
import {
  type Change,
  callDigest,
  changeOf,
  hasUpkeep,
  isBare,
  proposalDigest,
  routeDigest,
  subjectsOf,
} from './change.ts';
import { setTime } from './clock.ts';
import { describeCall, textOf } from './describe.ts';
import type { Footprints } from './footprints.ts';
import type { Entry } from './plan-file.ts';
import {
  type Call,
  declinesCheckMode,
  hasFailed,
  hasWritten,
  invokeWithDiffs,
  isUsersOwn,
  type Trial,
  tryCall,
} from './trial.ts';

interface Terms {
  /** The plan's calls of this task on this host. Those that are made are taken out. */
  readonly entries: Entry[];
  readonly texts: readonly string[];
  /** The reviewer lets it do whatever it will. */
  readonly isAllowed: boolean;
  footprintsOn(host: string): Footprints;
}

const HINT = 'plan again, or let this task depart from the plan with --allow';
const UNSEEN =
  "They differ in what is not shown, such as a secret, a file's bytes, the connection or the steps to take.";
const OPEN = () => {};

function departureFrom(entry: Entry | undefined, isTaskPlanned: boolean): string {
  if (entry) return entry.change ? 'the change is not the planned one' : 'this change is not in the plan';
  return isTaskPlanned ? "the arguments are not the plan's" : 'this is not in the plan';
}

export function refusalOf(effect: Effect): Problem {
  const what = 'name' in effect ? `the ${effect.kind} ${effect.name}` : `this task's work on the host (${effect.kind})`;
  return { code: 'not-in-plan', summary: `${what} is not in the plan, so it was not run`, hint: HINT };
}

/** One task on one host under a plan. Each call is tried in check mode, and gets the gate's permit if it matches. */
export class GuardedTask {
  /** The variables that the task has read. */
  readonly read = new Set<string>();
  /** After the first, the task does nothing more. */
  refusal: FettleError | undefined;
  /** A call's retries share its entry. */
  readonly #taken = new Map<PreparedCall, Entry | undefined>();

  constructor(private readonly terms: Terms) {}

  /** For the effects that no matched call answers for. */
  readonly permit = (effect: Effect): void => {
    if (!this.terms.isAllowed) throw this.#refuse(refusalOf(effect));
  };

  /** Calling fettle's own code is no change in itself. */
  readonly #permitCalling = (effect: Effect): void => {
    if (effect.kind !== 'plugin') this.permit(effect);
  };

  keepBooks({ job, call, surroundings }: Call): Promise<void> {
    return invoke(job, call, { ...surroundings, gate: surroundings.gate.within({ permit: this.#permitCalling }) });
  }

  async invoke(made: Call): Promise<void> {
    if (this.refusal)
      throw new FettleError({ code: 'not-in-plan', summary: 'not run, as an earlier item was refused' });
    const entry = await this.#entryFor(made);
    if (this.terms.isAllowed || entry?.change === 'unknown') await this.#makeFreely(made, entry);
    else await this.#makeAsPlanned(made, entry);
    if (entry?.time) setTime(made.surroundings.outcome, entry.time);
  }

  async #entryFor(made: Call): Promise<Entry | undefined> {
    if (!this.#taken.has(made.call)) {
      const { entries } = this.terms;
      const [call, route] = [await callDigest(made), await routeDigest(made)];
      const at = entries.findIndex((entry) => entry.call === call && (entry.route ?? route) === route);
      this.#taken.set(made.call, at < 0 ? undefined : entries.splice(at, 1)[0]);
    }
    return this.#taken.get(made.call);
  }

  async #makeFreely(made: Call, entry: Entry | undefined): Promise<void> {
    const { job, call, surroundings } = made;
    const footprints = this.#footprints(made);
    await footprints.lookAround(made);
    const renderings = this.terms.isAllowed ? undefined : entry?.renderings;
    const propose = renderings && (async (proposal: Proposal) => this.#checkRendering(proposal, renderings));
    await invoke(job, call, { ...surroundings, propose, gate: surroundings.gate.within({ permit: OPEN }) });
    if (entry && isSet(surroundings.outcome.result, 'changed')) footprints.record(entry, undefined, subjectsOf(made));
  }

  async #makeAsPlanned(made: Call, entry: Entry | undefined): Promise<void> {
    const { call, surroundings } = made;
    let { trial, change } = await this.#match(made, entry);
    // What found nothing to do is not run a second time, so it cannot do anything after all.
    if (!entry || call.check || !(change || hasUpkeep(trial))) {
      if (trial.thrown) throw trial.thrown.error;
      return;
    }
    const footprints = this.#footprints(made);
    await footprints.lookAround(made);
    // The wait for other hosts comes before the reading that counts.
    await surroundings.gate.admit({ kind: 'turn' });
    const fresh = { ...surroundings, isOnlyReading: () => false };

    // The host may change between the trial and the real call, and fresh package lists may bring other packages.
    let [isUnderWay, isOutdated] = [false, false];
    const propose = async (proposal: Proposal) => {
      this.#checkRendering(proposal, trial.renderings);
      const isEmpty = proposal.steps.length === 0 && !proposal.extent?.length;
      isOutdated ||= proposal.kind === 'upkeep';
      if (proposal.kind === 'upkeep' || isEmpty || (isUnderWay && !proposal.isRetry)) return;
      const digest = proposalDigest(proposal);
      if (isOutdated || !trial.proposals.some((tried) => proposalDigest(tried) === digest)) {
        ({ trial, change } = await this.#match({ ...made, surroundings: { ...fresh, outcome: newOutcome() } }, entry));
        if (hasFailed(trial)) throw trial.thrown?.error ?? (await this.#departure(made, entry, trial));
      }
      [isUnderWay, isOutdated] = [true, false];
    };
    const permit = () => {
      if (this.refusal) throw this.refusal;
    };
    await invokeWithDiffs({ ...made, surroundings: { ...fresh, propose, gate: fresh.gate.within({ permit }) } });
    if (change) footprints.record(entry, change, subjectsOf(made, trial));
  }

  #checkRendering({ kind, rendered }: Proposal, planned: readonly string[]): void {
    if (kind !== 'rendering' || planned.includes(digestOf(rendered))) return;
    const summary = 'the template does not come out as it did for the plan, so nothing was done';
    throw this.#refuse({ code: 'not-in-plan', summary, hint: HINT });
  }

  /** Tries the call in check mode, and throws if it would do what the plan did not show. */
  async #match(made: Call, entry: Entry | undefined): Promise<{ trial: Trial; change?: Change }> {
    const isStopped = this.#trialStopper(made, entry);
    let wasStopped = false;
    const trial = await tryCall({ ...made, call: { ...made.call, check: true, async: 0 } }, (effect) => {
      wasStopped ||= isStopped(effect);
      if (wasStopped) throw new FettleError(refusalOf(effect));
    });
    if (wasStopped) throw await this.#departure(made, entry);
    if (made.call.check) return { trial };
    // A module that skips itself does not say whether it would in a real run too.
    if (trial.unpredictable && typeof entry?.change === 'object' && isBare(entry.change))
      return { trial, change: entry.change };
    const change = hasFailed(trial) ? undefined : await changeOf(made, trial);
    const isCovered = change
      ? entry && this.#footprints(made).covers(entry, change, subjectsOf(made, trial))
      : !declinesCheckMode(trial) && (entry || !hasUpkeep(trial));
    if (!isCovered) throw await this.#departure(made, entry, trial);
    return { trial, change };
  }

  /** Even check mode runs programs and users' code. It may do so only as it did for the plan. */
  #trialStopper(made: Call, entry: Entry | undefined): (effect: Effect) => boolean {
    if (!entry) return ({ kind }) => kind !== 'plugin' || isUsersOwn(made);
    return ({ kind }) => !entry.writes && isUsersOwn(made) && hasWritten([kind]);
  }

  async #departure(made: Call, entry: Entry | undefined, trial?: Trial): Promise<FettleError> {
    const { entries, texts } = this.terms;
    const [other] = entry ? [entry] : entries.filter(({ shown }) => shown !== undefined).concat(entries);
    const planned = other ? (texts[other.shown ?? -1] ?? 'no change\n') : 'nothing for this task\n';
    const found = textOf(await describeCall(made, this.read, trial));
    const indented = (text: string) => text.trimEnd().replace(/^(?=.)/gm, '    ');
    const what = departureFrom(entry, other !== undefined);
    const unseen = planned === found ? `\n${UNSEEN}` : '';
    const summary = `${what}, so nothing was done\nThe plan has:\n${indented(planned)}\nThis run has:\n${indented(found)}`;
    return this.#refuse({ code: 'not-in-plan', summary: summary + unseen, hint: HINT });
  }

  #refuse(problem: Problem): FettleError {
    this.refusal ??= new FettleError(problem);
    return this.refusal;
  }

  #footprints({ job, call }: Call): Footprints {
    return this.terms.footprintsOn((call.delegate ?? job.host).name);
  }
}
