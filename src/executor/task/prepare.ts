import type { InventoryHost } from '../../inventory/host.ts';
import { toCondition, writtenText } from '../../playbook/fields.ts';
import { checkIncludeArguments, includedFile } from '../../playbook/includes.ts';
import { FREE_FORM } from '../../playbook/invocation.ts';
import { type KeywordName, keywordValue } from '../../playbook/keywords.ts';
import { isUndefinedVariable } from '../../playbook/task-loader.ts';
import type { Templar } from '../../template/contracts.ts';
import { sourceText, Template } from '../../values/deferred.ts';
import { FettleError, type Span } from '../../values/diagnostic.ts';
import { fromPlain } from '../../values/plain.ts';
import { positionsOf, setPositions } from '../../values/positions.ts';
import { str } from '../../values/repr.ts';
import { type Dict, isDict, isList, typeName, type Value } from '../../values/value.ts';
import type { HostRequest } from '../connections/connections.ts';
import type { Callee } from './callee.ts';
import type { Job } from './job.ts';
import { defaultsFor } from './module-defaults.ts';

/** Where a task runs, and as whom. */
export interface Target {
  readonly delegate: InventoryHost | undefined;
  readonly connection: HostRequest['keywords'];
  readonly environment: ReadonlyMap<string, string>;
}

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

export function prepareCall(job: Job, callee: Callee, templar: Templar): PreparedCall {
  const { run, task } = job;
  const { settings } = run.project;
  const keyword = <Name extends KeywordName>(name: Name) => keywordValue(task.lineage.keywords, name, templar);
  const delay = keyword('delay') ?? 5;
  // It is used once there is a result, but a faulty one should stop the task before it changes anything.
  keyword('ignore_unreachable');
  return {
    callee,
    args: withDefaults(defaultsFor(callee.name, job, templar), renderArguments(job, templar, callee.expressions)),
    ...renderConnection(job, templar),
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

export function renderConnection(job: Job, templar: Templar): Target {
  const { run, task } = job;
  const keyword = <Name extends KeywordName>(name: Name) => keywordValue(task.lineage.keywords, name, templar);
  const delegateTo = keyword('delegate_to');
  if (delegateTo === '')
    throw new FettleError({
      code: 'empty-delegate',
      summary: '"delegate_to" is empty',
      hint: 'use omit for no delegate',
    });
  return {
    delegate: delegateTo === undefined ? undefined : run.variables.delegate(delegateTo),
    connection: {
      connection: keyword('connection'),
      port: keyword('port'),
      remoteUser: keyword('remote_user'),
      become: keyword('become'),
      becomeUser: keyword('become_user'),
      becomeMethod: keyword('become_method'),
      becomeFlags: keyword('become_flags'),
      becomeExe: keyword('become_exe'),
    },
    environment: renderEnvironment(job, templar),
  };
}

export function withDefaults(defaults: Dict | undefined, args: Dict): Dict {
  return defaults ? keepPositions(args, new Map([...defaults, ...args])) : args;
}

function keepPositions(written: Dict, rendered: Dict): Dict {
  const positions = positionsOf(written);
  if (positions) setPositions(rendered, positions);
  return rendered;
}

/** `expressions` are passed on as source, and `unrendered` as they are. */
function renderArguments(job: Job, templar: Templar, expressions: readonly string[], unrendered?: string): Dict {
  const { args, spread } = job.task.invocation;
  const rendered: Dict = new Map();
  for (const template of spread) {
    for (const [key, value] of renderMapping(template, templar, "a task's arguments", template.span))
      rendered.set(key, value);
  }
  for (const [written, value] of job.overrides ? new Map([...args, ...job.overrides.args]) : args) {
    if (value === undefined) continue;
    // set_fact is the one place where Ansible renders a key.
    const key =
      job.task.action === 'set_fact' && typeof written === 'string' ? templar.render(sourceText(written)) : written;
    const isExpression = typeof key === 'string' && expressions.includes(key);
    const span = isExpression ? positionsOf(args)?.valueSpan(written) : undefined;
    const result = isExpression ? asExpressions(value, span) : key === unrendered ? value : templar.render(value);
    if (key !== undefined && result !== undefined) rendered.set(key, result);
  }
  return job.task.action === 'set_fact' ? rendered : keepPositions(args, rendered);
}

const expressionsOf = new WeakMap<object, Value>();

/** Kept for each place in the source, so that an expression is compiled once for all hosts. */
function asExpressions(value: Value, span: Span | undefined): Value {
  if (value === null || isDict(value)) return value;
  if (!isList(value) && !(value instanceof Template)) return toCondition(value, span);
  let converted = expressionsOf.get(value);
  if (converted === undefined) {
    converted = isList(value)
      ? value.map((item, i) => asExpressions(item, positionsOf(value)?.valueSpan(i) ?? span))
      : toCondition(value);
    expressionsOf.set(value, converted);
  }
  return converted;
}

export function renderMapping(value: Value, templar: Templar, what: string, span: Span | undefined): Dict {
  const rendered = templar.render(value) ?? new Map();
  if (isDict(rendered)) return rendered;
  const summary = `${what} must be a mapping, but ${writtenText(value).trim()} is ${typeName(rendered)}`;
  throw new FettleError({ code: 'wrong-shape', summary, span });
}

const NO_ENVIRONMENT: ReadonlyMap<string, string> = new Map();

function renderEnvironment({ task, run }: Job, templar: Templar): ReadonlyMap<string, string> {
  if (task.lineage.environment.length === 0) return NO_ENVIRONMENT;
  const environment = new Map<string, string>();
  for (const { value, span } of task.lineage.environment) {
    try {
      const rendered = templar.render(value) ?? null;
      for (const part of isList(rendered) ? rendered : [rendered]) {
        if (isDict(part)) for (const [name, setting] of part) environment.set(str(name), str(setting));
        else if (part)
          run.project.report({
            severity: 'warning',
            code: 'wrong-shape',
            summary: '"environment" is not a mapping, so it is not used',
            span,
          });
      }
    } catch (error) {
      // A play's environment often builds on ansible_env, which this very task is about to gather.
      if (!isUndefinedVariable(error) || !['setup', 'gather_facts'].includes(task.action)) throw error;
    }
  }
  return environment;
}

/** `apply` holds keywords for the included tasks, so it is rendered when they run. */
export function includeArguments(job: Job, templar: Templar): { args: Dict; result: Dict } {
  const { invocation, action, span } = job.task;
  const args = renderArguments(job, templar, [], 'apply');
  checkIncludeArguments({ ...invocation, args });
  const options = new Map([...args].filter(([key]) => key !== FREE_FORM && key !== 'file' && key !== 'apply'));
  const include = action === 'include_tasks' ? includedFile(args, span) : undefined;
  return { args, result: fromPlain({ changed: false, include, include_args: options }) };
}
