import { FettleError } from '../../diagnostics/diagnostic.ts';
import type { InventoryHost } from '../../inventory/host.ts';
import type { Condition } from '../../playbook/fields.ts';
import { type KeywordName, type KeywordValue, keywordValue } from '../../playbook/keywords.ts';
import { Visits } from '../../session/visit.ts';
import type { Templar } from '../../template/model/contracts.ts';
import { str } from '../../values/repr.ts';
import type { Dict, Value } from '../../values/value.ts';
import { type Callee, hasWindowsNamesake, loadCallee } from '../callee/callee.ts';
import { includeArguments } from './arguments.ts';
import { invoke, isAnswer } from './invoke.ts';
import { type Job, templarFor } from './job.ts';
import { tryRendering } from './lenient.ts';
import {
  censor,
  failureOf,
  HIDDEN_LABEL,
  isSet,
  NO_TRACEBACK,
  newOutcome,
  settleFailure,
  statusOf,
  type TaskOutcome,
} from './outcome.ts';
import { showOwnResult } from './own-result.ts';
import { Premature } from './premature.ts';
import { type PreparedCall, prepareCall } from './prepare.ts';
import { settleInvocation, withoutInvocation } from './shown-invocation.ts';
import { addressOf, delegateName, hostTemplar, renderConnection } from './target.ts';

/** The first of the conditions that is false. */
export const firstFalse = (conditions: readonly Condition[], templar: Templar): Condition | undefined =>
  conditions.find((test) => !(typeof test === 'boolean' ? test : templar.condition(test)));

export function skippedResult(condition: Condition): Dict {
  return new Map<Value, Value>([
    ['changed', false],
    ['skipped', true],
    ['skip_reason', 'Conditional result was False'],
    ['false_condition', typeof condition === 'boolean' ? condition : condition.source],
  ]);
}

/** Runs a task once, for one item: its condition, its attempts, and the verdict of changed_when and failed_when. */
export class ItemExecutor {
  readonly #outcome = newOutcome();
  #delegate: InventoryHost | undefined;

  constructor(
    private readonly job: Job,
    private readonly locals: Dict,
    /** The loop's result, if it were to end with this item. */
    private readonly loopSoFar?: (latest: TaskOutcome) => Dict,
  ) {}

  async run(): Promise<TaskOutcome> {
    const { task } = this.job;
    try {
      // Conditions see the delegate, but a false one excuses a `delegate_to` that cannot be worked out.
      const named = task.lineage.keywords.delegate_to && (await this.#findDelegate());
      const templar = templarFor(this.job, this.locals, this.#delegate);
      if (await templar.settle(() => this.#skip(templar) ?? this.#include(templar))) return this.#finish();
      let callee = this.job.callee ?? (await this.#findCallee(templar));
      if (named instanceof FettleError) throw named;
      if (named) await this.#showDelegate(named);
      if (hasWindowsNamesake(this.job.services.project.plugins, callee, task))
        callee = await this.#calleeForHost(callee, templar);
      await this.#attempts(await templar.settle(() => prepareCall(this.job, callee, this.#delegate, templar)), templar);
    } catch (error) {
      this.job.services.signal.throwIfAborted();
      if (error instanceof Premature) throw error;
      this.#failWith(error);
    }
    return this.#finish();
  }

  /** For an error that came before the first item. */
  async fail(error: unknown, { unlessSkipped }: { unlessSkipped: boolean }): Promise<TaskOutcome> {
    this.job.services.signal.throwIfAborted();
    const skipped = unlessSkipped && (await this.#quietly((templar) => this.#skip(templar)));
    if (!skipped) this.#failWith(error);
    return this.#finish();
  }

  async shouldBreak(conditions: readonly Condition[]): Promise<boolean> {
    const verdict = await this.#judge(conditions, 'break_when_result');
    settleFailure(this.#outcome, this.job.task.span);
    return verdict ?? true;
  }

  #failWith(error: unknown): void {
    this.job.reading?.beforeFailing?.(error);
    Object.assign(this.#outcome, failureOf(error, this.job.task.span));
  }

  async #findCallee(templar: Templar): Promise<Callee> {
    const { services, task } = this.job;
    const name = await templar.settle(() => templar.render(task.invocation.action));
    return loadCallee(services.project.plugins, str(name ?? ''), task);
  }

  async #calleeForHost(callee: Callee, templar: Templar): Promise<Callee> {
    const { job, locals } = this;
    const { connections, project } = job.services;
    const { name } = callee;
    const kind = await connections.sessionKind({
      templar: hostTemplar(job, { delegate: this.#delegate }, { templar, locals }),
      keywords: await templar.settle(() => renderConnection(job, templar)),
    });
    const module = kind === 'powershell' && (await project.plugins.findForWindows(name, job.task.lineage.collections));
    return module ? { name, module } : callee;
  }

  /** Gives its name as written: `localhost` and `127.0.0.1` are one host, which has the name that was used first. */
  async #findDelegate(): Promise<string | FettleError | undefined> {
    const templar = templarFor(this.job, this.locals);
    try {
      const name = await templar.settle(() => delegateName(this.job, templar));
      if (name !== undefined) this.#delegate = this.job.services.variables.delegate(name);
      return name;
    } catch (error) {
      if (error instanceof FettleError) return error;
      throw error;
    }
  }

  async #showDelegate(name: string): Promise<void> {
    if (!this.#delegate || name === this.job.host.name) return;
    this.#outcome.delegatedTo = name;
    this.#outcome.delegateAddress = await addressOf(this.job, this.#delegate, this.locals);
  }

  #skip(templar: Templar): 'done' | undefined {
    const condition = firstFalse(this.job.task.lineage.when, templar);
    if (condition === undefined) return undefined;
    this.#outcome.result = skippedResult(condition);
    return 'done';
  }

  #include(templar: Templar): 'done' | undefined {
    if (!this.job.task.isInclude) return undefined;
    const { args, result } = includeArguments(this.job, templar);
    this.#outcome.result = result;
    this.#outcome.inclusions = [{ args, variables: new Map() }];
    return 'done';
  }

  async #attempts(call: PreparedCall, templar: Templar): Promise<void> {
    const { services, info, host } = this.job;
    const outcome = this.#outcome;
    outcome.notify = call.notify;
    for (let attempt = 1; ; attempt++) {
      if (!(await this.#attempt(call, templar, attempt))) return;
      const { result } = outcome;
      if (call.retries === 0 || (await this.#isDone())) return;
      if (attempt > call.retries) {
        result.set('attempts', call.retries).set('failed', true);
        outcome.excused = result.get('failed_when_result') === false;
        return;
      }
      const shown = new Map(call.noLog ? censor(result) : withoutInvocation(result)).set('retries', call.retries + 1);
      const retriesLeft = call.retries + 1 - attempt;
      services.project.emit({
        type: 'retry',
        task: info,
        host: host.name,
        delegatedTo: outcome.delegatedTo,
        delegateAddress: outcome.delegateAddress,
        retriesLeft,
        result: shown,
        show: call.noLog ? undefined : outcome.show,
      });
      await this.job.gate.wait(call.delay, services.signal);
    }
  }

  /** Whether it ended in a result that `until` may judge. */
  async #attempt(call: PreparedCall, templar: Templar, attempt: number): Promise<boolean> {
    const { services, task } = this.job;
    const outcome = this.#outcome;
    const visits = new Visits(call.callee.module?.isApartFromLogins?.(call.args), task.changedWhen.length > 0);
    let [hasEffect, hasApplied] = [false, false];
    const gate = this.job.gate.within({ delegate: call.delegate?.name, check: call.check }, ({ kind }) => {
      hasEffect = true;
      hasApplied ||= kind === 'steps' || kind === 'errand';
    });
    outcome.error = undefined;
    let isAnswered = true;
    try {
      await (this.job.oversight?.invoke ?? invoke)(this.job, call, {
        templar,
        locals: this.locals,
        outcome,
        visits,
        gate,
        isOnlyReading: () => !hasEffect,
      });
    } catch (error) {
      await visits.stopping;
      if (services.signal.aborted || error instanceof Premature) visits.end(false);
      services.signal.throwIfAborted();
      if (error instanceof Premature) throw error;
      this.#failWith(error);
      isAnswered = isAnswer(error, call.callee) && statusOf(outcome) !== 'unreachable';
    }
    if (hasEffect || call.retries > 0) services.variables.hostvars.forgetUnsteady();
    const { result } = outcome;
    // A module knows better than `changed_when` whether its own steps ran.
    const mayHaveChanged = hasApplied && !call.check && (isSet(result, 'changed') || isSet(result, 'failed'));
    if (!isAnswered || mayHaveChanged) visits.noteChange();
    // After an early skip there is nothing for `until` to wait for.
    isAnswered &&= !result.has('skipped') || result.has('failed');
    if (isAnswered) {
      settleInvocation(result, call, this.job);
      if (call.retries > 0) result.set('attempts', attempt);
      this.#showResult();
      if (task.changedWhen.length + task.failedWhen.length > 0 && !result.has('skipped')) await this.#overrule(call);
    }
    visits.end(isSet(result, 'changed') && !call.check);
    return isAnswered;
  }

  async #overrule({ callee }: PreparedCall): Promise<void> {
    const { changedWhen, failedWhen } = this.job.task;
    const { result, error } = this.#outcome;
    if (changedWhen.length > 0) {
      const changed = await this.#judge(changedWhen, 'changed_when_result');
      if (changed === undefined) return;
      result.set('changed', changed);
    }
    if (failedWhen.length > 0) {
      const failed = await this.#judge(failedWhen, 'failed_when_result');
      // An action that returns its failure, as assert does, has raised nothing to suppress.
      const hasRaised = isSet(result, 'failed') && (callee.module !== undefined || error !== undefined);
      if (failed === false && hasRaised) result.set('failed_when_suppressed_exception', NO_TRACEBACK);
      if (failed !== undefined) result.set('failed', failed).set('failed_when_result', failed);
    }
  }

  #isDone(): boolean | Promise<boolean> {
    const { until } = this.job.task;
    return until.length > 0 ? this.#holds(until) : !isSet(this.#outcome.result, 'failed');
  }

  #showResult(): void {
    const { job, loopSoFar } = this;
    if (!job.task.register && !job.task.usesTaskObject) return;
    const result = new Map(this.#outcome.result);
    showOwnResult(job.task, this.locals, {
      result,
      loop: loopSoFar && (() => loopSoFar({ ...this.#outcome, result })),
    });
  }

  /** Conditions see the task's own result. */
  #holds(conditions: readonly Condition[]): boolean | Promise<boolean> {
    this.#showResult();
    const templar = templarFor(this.job, this.locals, this.#delegate);
    return templar.settle(() => firstFalse(conditions, templar) === undefined);
  }

  /** Undefined when the conditions are faulty, which fails the task but keeps its result. */
  async #judge(conditions: readonly Condition[], errorKey: string): Promise<boolean | undefined> {
    try {
      return await this.#holds(conditions);
    } catch (error) {
      if (!(error instanceof FettleError)) throw error;
      this.#outcome.error = error.diagnostic;
      this.#outcome.excused = false;
      this.#outcome.result.set('failed', true).set(errorKey, error.message);
      return undefined;
    }
  }

  async #finish(): Promise<TaskOutcome> {
    const outcome = this.#outcome;
    const { settings } = this.job.services.project;
    const { span, lineage } = this.job.task;
    settleFailure(outcome, span);
    outcome.noLog ||= lineage.keywords.no_log ? await this.isHidden() : settings.noLog;
    if (outcome.noLog) outcome.inclusions = outcome.inclusions.map((one) => ({ ...one, label: HIDDEN_LABEL }));
    const status = statusOf(outcome);
    if (status === 'failed' && outcome.updates.length > 0) outcome.result.set('changed', false);
    if (status === 'failed') outcome.ignored = (await this.#keyword('ignore_errors')) ?? false;
    if (status === 'unreachable') outcome.ignored = (await this.#keyword('ignore_unreachable')) ?? false;
    return outcome;
  }

  /** When `no_log` cannot be worked out, the result is hidden. */
  async isHidden(): Promise<boolean> {
    const { keywords } = this.job.task.lineage;
    const { noLog } = this.job.services.project.settings;
    return (await this.#quietly((templar) => keywordValue(keywords, 'no_log', templar) ?? noLog)) ?? true;
  }

  #keyword<Name extends KeywordName>(name: Name): Promise<KeywordValue<Name> | undefined> {
    return this.#quietly((templar) => keywordValue(this.job.task.lineage.keywords, name, templar));
  }

  /** For what has been, or need not be, reported as the task's error. */
  #quietly<T>(work: (templar: Templar) => T): Promise<T | undefined> {
    return tryRendering(templarFor(this.job, this.locals), work);
  }
}
