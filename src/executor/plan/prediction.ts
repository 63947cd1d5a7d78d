import { posix } from 'node:path';
import { FettleError } from '../../diagnostics/diagnostic.ts';
import { keywordValue } from '../../playbook/keywords.ts';
import type { Styled } from '../../plugin/callback.ts';
import { BadOption } from '../../plugin/options/options.ts';
import type { Finding } from '../../plugin/review.ts';
import { Unreachable } from '../../session/host.ts';
import { tryRendering } from '../task/lenient.ts';
import { isSet } from '../task/outcome.ts';
import { callDigest, changeOf, hasUpkeep, isCreation, routeDigest, subjectsOf, writesOf } from './change.ts';
import { timeIn } from './clock.ts';
import { describeCall, line } from './describe.ts';
import type { Entry } from './plan-file.ts';
import { masked } from './secrecy.ts';
import { type Call, declinesCheckMode, hasFailed, hasWritten, isUsersOwn, type Trial, tryCall } from './trial.ts';

/** What the plan has so far put off on one host, and which a later task would find done. */
export class Pending {
  isAny = false;
  /** Some of it could create any file, as a package or a command can. */
  isOpenEnded = false;
  readonly #subjects = new Set<string>();
  readonly #parents = new Set<string>();

  add(subjects: readonly string[], isOpenEnded: boolean): void {
    this.isAny = true;
    this.isOpenEnded ||= isOpenEnded;
    for (const subject of subjects) {
      this.#subjects.add(subject);
      for (let up = posix.dirname(subject); !this.#parents.has(up); up = posix.dirname(up)) this.#parents.add(up);
    }
  }

  changes(subject: string): boolean {
    return this.#subjects.has(subject);
  }

  mayCreate(path: string): boolean {
    return this.isOpenEnded || this.#parents.has(path);
  }
}

/** What a plan makes of one call. */
export interface Prediction {
  readonly entry: Omit<Entry, 'shown'>;
  /** Undefined if there is nothing to review. */
  readonly kind?: Extract<Finding['kind'], 'change' | 'applied' | 'unknown'>;
  readonly lines: readonly Styled[];
  /** How far its result can stand for the real run's: wholly, but for some fields, if nothing earlier alters it, or not. */
  readonly result: 'sure' | 'partial' | 'early' | 'unknown';
  readonly thrown: Trial['thrown'];
}

export async function predict(made: Call, pending: Pending, read: ReadonlySet<string>): Promise<Prediction> {
  const { job, call } = made;
  const identity = { call: await callDigest(made), route: await routeDigest(made) };
  const trial = await tryCall({ ...made, call: call.check ? { ...call, async: 0 } : call });
  const { thrown } = trial;
  const base = { ...identity, time: timeIn(trial), writes: hasWritten(trial.effects) || undefined };
  if (thrown?.error instanceof Unreachable || (await staysDry(made))) {
    return { entry: base, lines: [], result: 'sure', thrown };
  }

  const isChanged = isSet(trial.result, 'changed');
  const subjects = subjectsOf(made, trial);
  const wasPending = pending.isAny;
  if (isUnpredictable(made, trial, pending)) {
    const isHarmless = job.task.changedWhen.includes(false);
    if (call.check && !isHarmless) pending.add(subjects, true);
    const hasRun = !call.check && !hasFailed(trial);
    const lines = await describeCall(made, read, trial);
    if (hasRun) lines.push(line('It ran for this plan, because of check_mode: false, and will run again.', 'warn'));
    const result = !hasRun ? 'unknown' : wasPending ? 'early' : 'sure';
    const kind = hasRun && isChanged && !isHarmless ? 'applied' : 'unknown';
    const renderings = trial.renderings.length > 0 ? trial.renderings : undefined;
    return { entry: { ...base, change: 'unknown', renderings }, kind, lines, result, thrown };
  }

  const change = hasFailed(trial) ? undefined : await changeOf(made, trial);
  const decides = trial.proposals.length > 0;
  const mayChange = change !== undefined || decides || !call.callee.module?.readsAhead;
  const isShared = mayChange && subjects.some((subject) => pending.changes(subject));
  const findsNothing = change ? call.check && isCreation(trial) : call.args.get('state') === 'absent';
  const [path = ''] = subjects;
  const mayAppear = findsNothing && isPlainPath(path, made) && pending.mayCreate(path);
  const entry = { ...base, change, follows: isShared || mayAppear || undefined, path: mayAppear ? path : undefined };
  const isExact = decides && trial.proposals.every(({ kind }) => kind === 'plan');
  if (call.check && (change || hasUpkeep(trial)))
    pending.add(subjects, change !== undefined && !(isExact && trial.diffs));

  const result = change ? (decides ? 'partial' : 'unknown') : wasPending && !decides ? 'early' : 'sure';
  if (!change && !isChanged && !entry.follows && !hasUpkeep(trial)) return { entry, lines: [], result, thrown };
  const lines = await describeCall(made, read, trial);
  if (entry.follows) lines.push(line(isShared ? CHANGED_EARLIER : CREATED_EARLIER, 'warn'));
  if (change && !isChanged) lines.push(line('It has work to do that it does not count as a change.', 'warn'));
  if (hasUpkeep(trial)) lines.push(line(UPKEEP, 'warn'));
  return { entry, kind: !isChanged ? 'unknown' : call.check ? 'change' : 'applied', lines, result, thrown };
}

/** Whether the task is in check mode in the real run too. */
function staysDry({ job, surroundings }: Call): Promise<boolean | undefined> | undefined {
  const { keywords } = job.task.lineage;
  const asInRealRun = () => surroundings.templar.with(new Map([['ansible_check_mode', false]]));
  return keywords.check_mode && tryRendering(asInRealRun(), (templar) => keywordValue(keywords, 'check_mode', templar));
}

const UPKEEP = 'It also refreshes the package lists, or marks a package as installed by hand.';
const CHANGED_EARLIER = 'An earlier task or item changes this too. This one then works on what that leaves.';
const CREATED_EARLIER = 'If an earlier task creates this path, this one works on what that leaves.';

/** One that means the same to every user of the host, and may be saved. */
const isPlainPath = (path: string, { job, call }: Call) =>
  /^\/[^$]*$/.test(path) && !call.delegate && !call.noLog && masked(path, job.services.project.secrets) === path;

/** A bad option, or a template that cannot be rendered. No change to the host will mend that. */
const isPlaybooksFault = (error: unknown) =>
  error instanceof BadOption || (error instanceof FettleError && error.diagnostic.span !== undefined);

/** A file that was written for real needs no second change, so it is held to the plan like any other. */
const hasOnlyWritten = ({ proposals, effects }: Trial) =>
  writesOf(proposals).length > 0 &&
  proposals.every(({ kind }) => kind === 'plan') &&
  effects.every((kind) => kind === 'plugin' || kind === 'turn' || kind === 'steps');

function isUnpredictable(made: Call, trial: Trial, pending: Pending): boolean {
  const { call } = made;
  const { effects } = trial;
  if (isPlaybooksFault(trial.thrown?.error)) return false;
  // As a file that a package is still to bring cannot be edited yet.
  if (
    hasFailed(trial) &&
    (pending.isAny || trial.proposals.some(({ kind }) => kind === 'upkeep' || kind === 'stage'))
  ) {
    return true;
  }
  if (!call.check) return isUsersOwn(made) || (effects.some((kind) => kind !== 'plugin') && !hasOnlyWritten(trial));
  if (declinesCheckMode(trial) || call.async > 0) return true;
  if (!call.callee.action) return false;
  if (isSet(trial.result, 'skipped')) return true;
  if (!isUsersOwn(made)) return false;
  // Nothing binds a user's action to heed check mode, and one that does not must not be tried before it is run. One that
  // leaves the host to modules or to a device's session is taken at its word.
  const handsOn = trial.proposals.length > 0 || effects.includes('errand') || effects.includes('session');
  return !handsOn || hasWritten(effects);
}
