import type { InventoryHost } from '../../inventory/host.ts';
import { type KeywordName, keywordValue } from '../../playbook/keywords.ts';
import type { Task } from '../../playbook/task.ts';
import type { Templar } from '../../template/model/contracts.ts';
import { needsRendering } from '../../template/runtime/lazy.ts';
import { str } from '../../values/repr.ts';
import type { Dict } from '../../values/value.ts';
import type { Callee } from '../callee/callee.ts';
import { renderArguments } from './arguments.ts';
import type { Job } from './job.ts';
import { defaultsFor } from './module-defaults.ts';
import { renderConnection, renderEnvironment, type Target } from './target.ts';
import { checkTimeout } from './timeout.ts';

interface CallKeywords {
  readonly connection: Target['connection'];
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

/** A task as it is for one host and item, with everything rendered. */
export interface PreparedCall extends Target, CallKeywords {
  readonly callee: Callee;
  readonly args: Dict;
}

/** Most tasks have no template in a keyword, and so are the same for every host. */
const constantKeywords = new WeakMap<Task, CallKeywords>();

export function prepareCall(
  job: Job,
  callee: Callee,
  delegate: InventoryHost | undefined,
  templar: Templar,
): PreparedCall {
  const keywords = constantKeywords.get(job.task) ?? renderKeywords(job, templar);
  const defaults = defaultsFor(callee.name, job, templar);
  const { expressions, rendersKeys } = callee.action ?? {};
  const args = renderArguments(job, templar, { defaults, expressions, rendersKeys });
  job.services.project.secrets.addPasswordVariables(args);
  return { ...keywords, callee, args, delegate, environment: renderEnvironment(job, templar) };
}

function renderKeywords(job: Job, templar: Templar): CallKeywords {
  const { services, task } = job;
  const { settings } = services.project;
  const keyword = <Name extends KeywordName>(name: Name) => keywordValue(task.lineage.keywords, name, templar);
  // These are used once there is a result, but a faulty one should stop the task before it changes anything.
  keyword('ignore_unreachable');
  keyword('any_errors_fatal');
  const keywords = {
    connection: renderConnection(job, templar),
    delegateFacts: keyword('delegate_facts') ?? false,
    noLog: keyword('no_log') ?? settings.noLog,
    check: keyword('check_mode') ?? services.check,
    diff: keyword('diff') ?? services.diff,
    notify: keyword('notify')?.flat().map(str) ?? [],
    retries: retriesOf(task, templar),
    delay: delayOf(task, templar),
    timeout: checkTimeout(keyword('timeout') ?? settings.taskTimeout, task),
    async: keyword('async') ?? 0,
    poll: keyword('poll') ?? settings.pollInterval,
  };
  if (!needsRendering(Object.values(task.lineage.keywords).map((set) => set?.value ?? null)))
    constantKeywords.set(task, keywords);
  return keywords;
}

export function retriesOf({ lineage, until }: Task, templar: Templar): number {
  return Math.max(0, keywordValue(lineage.keywords, 'retries', templar) ?? (until.length > 0 ? 3 : 0));
}

export function delayOf({ lineage }: Task, templar: Templar): number {
  const delay = keywordValue(lineage.keywords, 'delay', templar) ?? 5;
  return delay < 0 ? 1 : delay;
}
