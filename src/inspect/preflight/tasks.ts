import type { Problem } from '../../diagnostics/diagnostic.ts';
import { type Callee, calleeOf } from '../../executor/callee/callee.ts';
import { checkTasks, missingModule } from '../../executor/play/checks.ts';
import type { Run } from '../../executor/run/run.ts';
import { asExpressions } from '../../executor/task/arguments.ts';
import { BlockStep, repeatingKeys } from '../../playbook/block-step.ts';
import { writtenText } from '../../playbook/fields.ts';
import { type KeywordName, keywordValue } from '../../playbook/keywords.ts';
import type { Lineage } from '../../playbook/lineage.ts';
import type { Task } from '../../playbook/task.ts';
import type { Options } from '../../plugin/options/options.ts';
import { needsRendering } from '../../template/runtime/lazy.ts';
import { Template } from '../../values/deferred.ts';
import { placedLike, positionsOf } from '../../values/positions.ts';
import type { Dict, Value } from '../../values/value.ts';
import type { Outline } from '../outline/outline.ts';
import { type Reach, type Stages, unless } from '../outline/reach.ts';
import type { Findings } from './findings.ts';
import { type TemplateChecks, templatesIn } from './templates.ts';

/** What the checks of one play share. */
export interface Checking {
  readonly run: Run;
  readonly outline: Outline;
  readonly findings: Findings;
  readonly templates: TemplateChecks;
}

const PLUGIN_KEYWORDS = { connection: 'connection', become_method: 'become', strategy: 'strategy' } as const;

/** Gives what the task calls, when that is known and is a plugin. */
export async function checkTask(checking: Checking, task: Task, stages: Stages): Promise<Callee | undefined> {
  const { run, findings, templates } = checking;
  const reach = stages.run;
  await findings.attempt(() => checkTasks(run, [task]), stages.loaded);
  if (task instanceof BlockStep) findings.warn(onlyInFettle(task));
  for (const source of templatesIn(task.lineage.when.slice(0, 1))) templates.check(source, stages.considered);
  await checkLineage(checking, task.lineage, reach);
  const missing = missingModule(run, task);
  if (missing) findings.addError(missing, missing.isExcusedIn(task) ? reach : stages.loaded);
  const { span } = task.invocation;
  const callee = await calleeOf(run.project.plugins, task).catch((error) => findings.addError(error, reach, span));

  for (const source of templatesIn(sourcesOf(task, callee?.action?.expressions ?? []))) {
    templates.check(source, reach, { near: task.span });
  }
  const lookup = task.loop?.lookup;
  if (lookup && run.project.plugins.fileOf('lookup', lookup)) {
    await findings.attempt(() => run.project.plugins.require('lookup', lookup), reach);
  }
  if (!callee) return undefined;
  const { options } = callee.action ?? callee.module;
  const mayBeExcused = !callee.action && task.failedWhen.length > 0;
  for (const problem of options ? optionProblems(run, task, options) : []) {
    findings.add({ ...problem, span: problem.span ?? span }, unless(mayBeExcused, reach));
  }
  return callee;
}

function onlyInFettle({ fields }: BlockStep): Problem {
  const [key = ''] = repeatingKeys(fields);
  const summary = `fettle runs a block with "${key}", but Ansible would refuse this playbook`;
  return { code: 'only-in-fettle', summary, span: fields.keySpan(key), hint: 'to run under both, use include_tasks' };
}

/** The keywords that a task or play has or inherits. */
export async function checkLineage(
  { run, outline, findings, templates }: Checking,
  lineage: Lineage,
  reach: Reach,
): Promise<void> {
  const keywords = Object.entries(lineage.keywords);
  const written = [...keywords.map(([, keyword]) => keyword), ...lineage.environment, ...lineage.moduleDefaults];
  for (const source of templatesIn([...lineage.when, ...written.map((located) => located?.value ?? null)])) {
    templates.check(source, reach);
  }
  for (const { values } of run.variables.scope({ play: outline.variables, lineage }).layers()) {
    templates.addVariables(values);
  }

  for (const [name, keyword] of keywords) {
    if (!keyword || !isConstant(keyword.value)) continue;
    await findings.attempt(() => keywordValue(lineage.keywords, name as KeywordName, outline.templar(lineage)), reach);
  }
  for (const name of ['connection', 'become_method', 'strategy'] as const) {
    const { value, span } = lineage.keywords[name] ?? {};
    if (typeof value === 'string') {
      await findings.attempt(() => run.project.plugins.require(PLUGIN_KEYWORDS[name], value, span), reach);
    }
  }
}

function sourcesOf({ invocation, loop, changedWhen, failedWhen, until }: Task, expressions: readonly string[]): Value {
  const { action, args, spread } = invocation;
  const given = Array.from(args, ([key, value]) =>
    expressions.includes(String(key))
      ? asExpressions(value, positionsOf(args)?.valueSpan(key) ?? invocation.span)
      : value,
  );
  const ofLoop = loop ? [loop.value, loop.label ?? null, ...loop.breakWhen] : [];
  return [action, ...given, ...spread, ...ofLoop, ...changedWhen, ...failedWhen, ...until];
}

const isConstant = (value: Value): boolean => !needsRendering([value]);

/** Only what is wrong whatever the templates among the arguments turn out to be. */
function optionProblems({ project }: Run, { invocation, lineage, action }: Task, options: Options<unknown>): Problem[] {
  const { args, spread } = invocation;
  const context = { owner: action, secrets: project.secrets };
  const mayGetMore = spread.length > 0 || lineage.moduleDefaults.length > 0;
  if (!mayGetMore && isConstant(args)) return options.validate(args, context).problems;

  const mayVanish = (value: Value) => value instanceof Template && /\bomit\b/.test(writtenText(value));
  const staying = new Set(
    options
      .checkNames(
        only(args, (value) => !mayVanish(value)),
        action,
      )
      .map(({ summary }) => summary),
  );
  const aboutNames = options
    .checkNames(args, action)
    .filter(({ code, summary }) => (code === 'missing-option' ? !mayGetMore : staying.has(summary)));
  const { problems } = options.validate(only(args, isConstant), context);
  return [...aboutNames, ...problems.filter(({ code }) => code !== 'missing-option' && code !== 'option-rule')];
}

function only(args: Dict, keep: (value: Value) => boolean): Dict {
  return placedLike(args, new Map([...args].filter(([, value]) => keep(value))));
}
