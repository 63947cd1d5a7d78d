import { reasonForVersion } from '../../config/ansible-version.ts';
import type { Diagnostic, Span } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { Callee } from '../../executor/callee/callee.ts';
import { missingModule, tasksOf } from '../../executor/play/checks.ts';
import { HandlerIndex } from '../../executor/play/handlers.ts';
import { planPlay } from '../../executor/play/play-plan.ts';
import { promptsOf } from '../../executor/play/prompts.ts';
import { type PlaybookSource, playbooksOf } from '../../executor/run/playbook-sources.ts';
import type { Run } from '../../executor/run/run.ts';
import { writtenText } from '../../playbook/fields.ts';
import type { Play } from '../../playbook/play.ts';
import type { Task } from '../../playbook/task.ts';
import { DEVICE } from '../../plugin/device.ts';
import type { ModulePlugin } from '../../plugin/module.ts';
import { Template } from '../../values/deferred.ts';
import { fnmatch } from '../../values/fnmatch.ts';
import { Outline } from '../outline/outline.ts';
import { unless } from '../outline/reach.ts';
import { FileChecks } from './files.ts';
import { Findings } from './findings.ts';
import { checkConfiguredPlugins, checkHostPlugins } from './plugins.ts';
import { type Checking, checkLineage, checkTask } from './tasks.ts';
import { TemplateChecks } from './templates.ts';
import { WindowsChecks } from './windows.ts';

export interface TaskPlace {
  readonly action: string;
  readonly span: Span | undefined;
}

/** A built-in module that the project uses, and that leaves some cases to Ansible's Python module. */
export interface ModuleFallback {
  readonly module: string;
  readonly when: string;
  /** What to do, if the Python module is not installed. */
  readonly installation?: string;
}

export interface Preflight {
  /** The project can run when none of them is an error. */
  readonly problems: readonly Diagnostic[];
  readonly taskCount: number;
  /** The version of ansible-core that a run would follow, and why that one. */
  readonly follows: { readonly version: string; readonly reason: string };
  readonly needPython: readonly TaskPlace[];
  /** Tasks of network devices that need a shell, and so act on the controller. */
  readonly onController: readonly TaskPlace[];
  readonly fallbacks: readonly ModuleFallback[];
  /** Includes and modules that only the run can name, so that nothing behind them was checked. */
  readonly unchecked: readonly TaskPlace[];
}

/** Finds everything that can be known to be wrong without a host. */
export async function preflight(run: Run, sources: readonly PlaybookSource[]): Promise<Preflight> {
  const findings = new Findings();
  const templates = new TemplateChecks(run.project.plugins, findings);
  const files = new FileChecks();
  const plays: Play[] = [];
  for (const source of sources) {
    await findings.attempt(async () => {
      for (const playbook of await playbooksOf(run, source, findings.addError)) plays.push(...playbook.plays);
    });
  }
  const [tasks, needPython, onController, unchecked]: [Task[], Task[], Task[], Task[]] = [[], [], [], []];
  const fallbacks = new Map<string, ModuleFallback>();
  for (const play of plays) {
    // A run refuses these whatever its tags say, and whatever errors they ignore.
    for (const task of tasksOf(play)) {
      const missing = missingModule(run, task);
      if (missing && !missing.isExcusedIn(task)) findings.addError(missing);
    }
    const outline = await Outline.of(run, play, findings.addError);
    const checking = { run, outline, findings, templates };
    const windows = new WindowsChecks(checking);
    const { devices, others } = await checkPlay(checking);
    for (const [task, stages] of outline.tasks) {
      const callee = await checkTask(checking, task, stages);
      if (callee) await windows.check(task, callee, stages.run);
      await files.check(checking, task, stages.run, (callee?.action ?? callee?.module)?.controllerFile);
      tasks.push(task);
      const isOnDevices = devices > 0 && !task.lineage.keywords.delegate_to;
      if (callee?.module?.needsPython && (others > 0 || !isOnDevices)) needPython.push(task);
      if (isOnDevices && callee?.module && needsShell(callee.module)) onController.push(task);
      const fallback = callee && fallbackOf(run, task, callee);
      if (fallback) fallbacks.set(fallback.module, fallback);
      if (task.invocation.action instanceof Template) unchecked.push(task);
    }
    unchecked.push(...outline.unfollowed);
    await checkNotifications(checking);
  }
  templates.checkVariables();
  await templates.checkPlugins();
  await checkConfiguredPlugins(run, findings);
  return {
    problems: findings.all,
    taskCount: placesOf(tasks).length,
    follows: { version: run.project.settings.ansibleVersion, reason: reasonForVersion(run.project.settings) },
    needPython: placesOf(needPython),
    onController: placesOf(onController),
    fallbacks: [...fallbacks.values()],
    unchecked: placesOf(unchecked),
  };
}

const needsShell = ({ runsOn = ['posix'], needsPython }: ModulePlugin) =>
  !needsPython && runsOn !== 'any' && runsOn.includes('posix') && !runsOn.includes(DEVICE);

function fallbackOf(
  { project }: Run,
  { invocation, lineage }: Task,
  { name, module }: Callee,
): ModuleFallback | undefined {
  const { when, option } = module?.fallback ?? {};
  if (!when || (option && !invocation.args.has(option))) return undefined;
  const python = project.plugins.pythonVersionOf(name, lineage.collections);
  return python && { module: python.name, when, installation: python.load ? undefined : python.installation };
}

/** A task that several plays or includes use is listed once. */
function placesOf(tasks: readonly Task[]): TaskPlace[] {
  const entries = tasks.map(({ action, span }) => [`${span?.file.path}:${span?.start}`, { action, span }] as const);
  return [...new Map(entries).values()];
}

/** Counts the play's hosts that are network devices, and the others. */
async function checkPlay(checking: Checking): Promise<Record<'devices' | 'others', number>> {
  const { run, outline, findings, templates } = checking;
  const { play } = outline;
  await findings.attempt(() => promptsOf(play));
  await checkLineage(checking, play.lineage, 'sure');
  const counts = { devices: 0, others: 0 };
  const checkHosts = async () => {
    for (const name of (await planPlay(run, play)).hosts) {
      const layers = run.variables.scope({ host: run.inventory.host(name), play: outline.variables }).layers();
      for (const { values } of layers) templates.addVariables(values);
      counts[(await checkHostPlugins(checking, layers)) ? 'devices' : 'others']++;
    }
  };
  // An earlier play may be what defines this one's hosts.
  await findings.attempt(checkHosts, play.hosts.value instanceof Template ? 'conditional' : 'sure');
  return counts;
}

async function checkNotifications({ run, outline, findings }: Checking): Promise<void> {
  const { handlers } = outline.play;
  const index = new HandlerIndex(handlers, ({ lineage }) => outline.templar(lineage));
  await index.update();
  const templated = handlers
    .flatMap((handler) => [handler.name, ...handler.listen])
    .filter((name) => name instanceof Template);
  const patterns = templated.map((name) => `*${writtenText(name).replace(/\{\{.*?\}\}/gs, '*')}`);
  const mayLackRole = outline.unfollowed.length > 0 || findings.all.some(({ code }) => code === 'role-not-found');

  for (const [{ lineage, changedWhen }, stages] of outline.tasks) {
    const { value = [], span } = lineage.keywords.notify ?? {};
    for (const name of [value].flat().filter((each) => typeof each === 'string')) {
      if (index.find(name).length > 0 || patterns.some((pattern) => fnmatch(name, pattern))) continue;
      const hint = didYouMean(name, index.names());
      const problem = { code: 'unknown-handler', summary: `there is no handler named "${name}"`, span, hint };
      if (!run.project.settings.errorOnMissingHandler) findings.warn(problem);
      else if (mayLackRole && !hint) findings.warn(problem, 'if no role that could not be checked has it');
      else findings.add(problem, unless(changedWhen.length > 0, stages.run));
    }
  }
}
