import type { InventoryHost } from '../../inventory/host.ts';
import { type KeywordName, keywordValue } from '../../playbook/keywords.ts';
import type { Templar } from '../../template/contracts.ts';
import { str } from '../../values/repr.ts';
import type { Dict } from '../../values/value.ts';
import { renderArguments } from './arguments.ts';
import type { Callee } from './callee.ts';
import type { Job } from './job.ts';
import { defaultsFor } from './module-defaults.ts';
import { renderTarget, type Target } from './target.ts';

/** A task as it is for one host and item, with everything rendered. */
export interface PreparedCall extends Target {
  readonly callee: Callee;
  readonly args: Dict;
  readonly delegateFacts: boolean;
  readonly noLog: boolean;
  readonly check: boolean;
  readonly diff: boolean;
  readonly notify: readonly string[];
  /** Attempts after the first. */
  readonly retries: number;
  /** In seconds, as are the next three. A timeout or async of zero means none. */
  readonly delay: number;
  readonly timeout: number;
  readonly async: number;
  readonly poll: number;
}

export function prepareCall(
  job: Job,
  callee: Callee,
  delegate: InventoryHost | undefined,
  templar: Templar,
): PreparedCall {
  const { run, task } = job;
  const { settings } = run.project;
  const keyword = <Name extends KeywordName>(name: Name) => keywordValue(task.lineage.keywords, name, templar);
  const delay = keyword('delay') ?? 5;
  // It is used once there is a result, but a faulty one should stop the task before it changes anything.
  keyword('ignore_unreachable');
  return {
    callee,
    args: renderArguments(job, templar, {
      defaults: defaultsFor(callee.name, job, templar),
      expressions: callee.expressions,
    }),
    ...renderTarget(job, delegate, templar),
    delegateFacts: keyword('delegate_facts') ?? false,
    noLog: keyword('no_log') ?? settings.noLog,
    check: keyword('check_mode') ?? run.check,
    diff: keyword('diff') ?? run.diff,
    notify: keyword('notify')?.flat().map(str) ?? [],
    retries: Math.max(0, keyword('retries') ?? (task.until.length > 0 ? 3 : 0)),
    delay: delay < 0 ? 1 : delay,
    timeout: keyword('timeout') ?? settings.taskTimeout,
    async: keyword('async') ?? 0,
    poll: keyword('poll') ?? settings.pollInterval,
  };
}
