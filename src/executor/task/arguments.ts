import { FettleError, type Span } from '../../diagnostics/diagnostic.ts';
import { getOrAdd } from '../../helpers/memoize.ts';
import { toCondition, writtenText } from '../../playbook/fields.ts';
import { checkIncludeArguments, includedFile } from '../../playbook/includes.ts';
import { FREE_FORM } from '../../playbook/invocation.ts';
import type { ActionPlugin } from '../../plugin/action.ts';
import type { Templar } from '../../template/model/contracts.ts';
import { sourceText, Template } from '../../values/deferred.ts';
import { fromPlain } from '../../values/plain.ts';
import { placedLike, positionsOf } from '../../values/positions.ts';
import { type Dict, isDict, isList, typeName, type Value } from '../../values/value.ts';
import type { Job } from './job.ts';

interface Treatment extends Pick<ActionPlugin, 'expressions' | 'rendersKeys'> {
  readonly defaults?: Dict;
  /** An option that is passed on as it was written. */
  readonly unrendered?: string;
}

export function renderArguments(job: Job, templar: Templar, treatment: Treatment): Dict {
  const { defaults, expressions, rendersKeys, unrendered } = treatment;
  const { args, spread } = job.task.invocation;
  const rendered: Dict = new Map(defaults);
  for (const template of spread) {
    for (const [key, value] of renderMapping(template, templar, "a task's arguments", template.span))
      rendered.set(key, value);
  }
  for (const [written, value] of job.overrides ? new Map([...args, ...job.overrides.args]) : args) {
    if (value === undefined) continue;
    const key = rendersKeys && typeof written === 'string' ? templar.render(sourceText(written)) : written;
    const isExpression = typeof key === 'string' && expressions?.includes(key);
    const span = isExpression ? positionsOf(args)?.valueSpan(written) : undefined;
    const result = isExpression ? asExpressions(value, span) : key === unrendered ? value : templar.render(value);
    if (key === undefined) continue;
    // As in Ansible, `omit` takes the value from module_defaults away too.
    if (result === undefined) rendered.delete(key);
    else rendered.set(key, result);
  }
  return rendersKeys ? rendered : placedLike(args, rendered);
}

const expressionsOf = new WeakMap<object, Value>();

/** Kept for each place in the source, so that an expression is compiled once for all hosts. */
export function asExpressions(value: Value, span: Span | undefined): Value {
  if (value === null || isDict(value)) return value;
  if (!isList(value) && !(value instanceof Template)) return toCondition(value, span);
  return getOrAdd(expressionsOf, value, () =>
    isList(value)
      ? value.map((item, i) => asExpressions(item, positionsOf(value)?.valueSpan(i) ?? span))
      : toCondition(value),
  );
}

export function renderMapping(value: Value, templar: Templar, what: string, span: Span | undefined): Dict {
  const rendered = templar.render(value) ?? new Map();
  if (isDict(rendered)) return rendered;
  const summary = `${what} must be a mapping, but ${writtenText(value).trim()} is ${typeName(rendered)}`;
  throw new FettleError({ code: 'wrong-shape', summary, span });
}

/** `apply` holds keywords for the included tasks, so it is rendered when they run. */
export function includeArguments(job: Job, templar: Templar): { args: Dict; result: Dict } {
  const { invocation, action, span } = job.task;
  const args = renderArguments(job, templar, { unrendered: 'apply' });
  checkIncludeArguments({ ...invocation, args });
  // Its conditions are code, so they must be what an author wrote, and not what a template gave.
  if (args.has('apply') && !invocation.args.has('apply')) {
    const hint = 'write it out under the include; its values can be templates';
    throw new FettleError({ code: 'templated-apply', summary: '"apply" cannot come from a template', span, hint });
  }
  args.delete('apply');
  const options = new Map([...args].filter(([key]) => key !== FREE_FORM && key !== 'file'));
  const include = action === 'include_tasks' ? includedFile(args, span) : undefined;
  return { args, result: fromPlain({ changed: job.task.loop ? undefined : false, include, include_args: options }) };
}
