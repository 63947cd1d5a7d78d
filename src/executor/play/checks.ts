import { ansibleCoreFolder, needsAnsibleCore } from '../../config/ansible-core.ts';
import { lacks, newerThanVersion } from '../../config/version-rules.ts';
import { ExitCode, FettleError } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { Block } from '../../playbook/block.ts';
import { BlockStep } from '../../playbook/block-step.ts';
import { parseError, writtenText } from '../../playbook/fields.ts';
import { FREE_FORM } from '../../playbook/invocation.ts';
import type { Keywords } from '../../playbook/keywords.ts';
import type { Play } from '../../playbook/play.ts';
import type { Playbook } from '../../playbook/playbook.ts';
import type { Task } from '../../playbook/task.ts';
import { isFettlePlugin, unsupportedPlugin } from '../../project/load-plugin.ts';
import { parseBoolean } from '../../values/boolean.ts';
import { Template } from '../../values/deferred.ts';
import { isCallable } from '../callee/callee.ts';
import { isConditional, UnknownModule } from '../callee/unknown-module.ts';
import type { Run } from '../run/run.ts';
import { checkModuleDefaults } from './check-module-defaults.ts';
import { metaAction } from './meta.ts';
import { promptsOf } from './prompts.ts';

// What can be found wrong before the first connection, so that a run does not stop half-way for it.

export function tasksOf(play: Play): Task[] {
  return [...new Block(play.sections.flat()).tasks(), ...play.handlers];
}

export function checkBeforeRun(run: Run, playbooks: readonly Playbook[], { adHoc = false } = {}): void {
  warnOfPythonPlugins(run);
  for (const play of playbooks.flatMap(({ plays }) => plays)) {
    promptsOf(play);
    checkSliceable(run, play.lineage.keywords);
    const tasks = tasksOf(play);
    checkTasks(run, tasks);
    // An ad-hoc command has no earlier task to spare, and fails host by host as Ansible's does.
    if (adHoc) continue;
    refuseCertainPythonAction(run, play);
    checkModules(run, tasks);
  }
}

/** Only a host that reaches it fails, so a run that may pass the task by, as one limited to other hosts does, gets only a warning. */
function refuseCertainPythonAction(run: Run, play: Play): void {
  const pattern = play.hosts.value;
  if (typeof pattern !== 'string' || run.options.startAtTask !== undefined) return;
  for (const task of new Block(play.sections.flat()).tasks(['steps', 'always'])) {
    // It may end the play.
    if (task.action === 'meta') return;
    if (isConditional(task) || task.loop || !run.tags.includes(task.lineage.tags)) continue;
    const refusal = pythonAction(run, task);
    if (refusal && run.select(pattern).length > 0) throw parseError({ ...refusal.diagnostic, span: task.span });
  }
}

/** Ends the run for a module that cannot be found. One that has an excuse fails only a host that reaches it. */
export function checkModules(run: Run, tasks: readonly Task[]): void {
  checkModuleDefaults(run, tasks);
  for (const task of tasks) {
    const missing = missingModule(run, task);
    if (missing && !missing.isExcusedIn(task)) throw missing;
    const doubt = missing ?? pythonAction(run, task);
    if (doubt) run.project.report({ ...doubt.diagnostic, severity: 'warning' });
  }
}

export function checkTasks(run: Run, tasks: readonly Task[]): void {
  for (const task of tasks) {
    checkSliceable(run, task.lineage.keywords);
    if (task.action === 'meta') checkMeta(run, task);
    checkBreakWhen(run, task);
    if (task.loop?.lookup) checkLookup(run, task.loop.lookup, task);
  }
}

export function missingModule({ project: { plugins } }: Run, task: Task): UnknownModule | undefined {
  const { action, span } = task.invocation;
  return typeof action !== 'string' ||
    task instanceof BlockStep ||
    isCallable(plugins, action, task.lineage.collections)
    ? undefined
    : new UnknownModule(plugins, action, span);
}

function pythonAction({ project: { plugins, settings } }: Run, { invocation, lineage }: Task): FettleError | undefined {
  const file =
    typeof invocation.action === 'string' && plugins.fileOf('action', invocation.action, lineage.collections);
  if (!file || isFettlePlugin('action', file) || ansibleCoreFolder(settings)) return undefined;
  return needsAnsibleCore(`the action plugin ${file.path}`);
}

/** Which of these a run needs may depend on variables, so each is named now and refused when it is needed. */
function warnOfPythonPlugins({ project: { plugins, report } }: Run): void {
  for (const { name } of plugins.finder.local('strategy')) {
    const file = plugins.fileOf('strategy', name);
    if (file && !isFettlePlugin('strategy', file)) {
      report({ ...unsupportedPlugin('strategy', file).diagnostic, severity: 'warning' });
    }
  }
}

function checkLookup({ project: { plugins } }: Run, name: string, { fields, lineage }: Task): void {
  if (plugins.has('lookup', name, lineage.collections)) return;
  const hint = didYouMean(
    `with_${name}`,
    plugins.names('lookup').map((known) => `with_${known}`),
  );
  throw parseError({
    code: 'unknown-lookup',
    summary: `there is no lookup named "${name}" to loop with`,
    span: fields.keySpan(`with_${name}`),
    hint,
  });
}

function checkBreakWhen({ project: { settings } }: Run, { loop }: Task): void {
  if (!loop?.breakWhen.length || !lacks(settings, 'break_when')) return;
  throw parseError(newerThanVersion(settings, 'break_when', loop.span));
}

function checkMeta({ project }: Run, task: Task): void {
  const written = task.invocation.args.get(FREE_FORM) ?? '';
  if (!(written instanceof Template)) metaAction(writtenText(written), task);
  if (!task.loop) return;
  project.report({
    severity: 'warning',
    code: 'looped-meta',
    summary: 'a loop has no effect on meta',
    span: task.loop.span,
    hint: 'put the test of all items in "when"',
  });
}

const ABOUT_ALL_HOSTS = ['run_once', 'serial', 'any_errors_fatal', 'max_fail_percentage'] as const;

function checkSliceable({ options: { slice }, project }: Run, keywords: Keywords): void {
  if (!slice || slice.count === 1 || slice.acceptChangedMeaning) return;
  const isOn = (name: (typeof ABOUT_ALL_HOSTS)[number]) => {
    const keyword = keywords[name];
    if (!keyword) return name === 'any_errors_fatal' && project.settings.anyErrorsFatal;
    return name === 'max_fail_percentage' || parseBoolean(keyword.value) !== false;
  };
  const name = ABOUT_ALL_HOSTS.find(isOn);
  if (!name) return;
  const summary = `"${name}" is about all of a play's hosts, but each slice would apply it to its own`;
  const hint = 'run this play without --slice, or pass --slice-anyway to accept that';
  throw new FettleError({ code: 'not-sliceable', summary, span: keywords[name]?.span, hint }, ExitCode.badOptions);
}
