// The library API. The command line uses nothing else to run playbooks.

import { builtins } from './builtins.ts';
import { loadSettings } from './config/load.ts';
import { ExitCode } from './diagnostics/diagnostic.ts';
import type { EventBus } from './events/bus.ts';
import { attachCallbacks } from './events/callbacks.ts';
import { withPlainResult } from './events/masking/mask-event.ts';
import type { HostConsole } from './executor/console.ts';
import type { Allowed } from './executor/plan/allowance.ts';
import { PlaybookExecutor } from './executor/playbook-executor.ts';
import { adHocPlaybook, foldersOf, type PlaybookSource, playbooksOf } from './executor/run/playbook-sources.ts';
import { Run } from './executor/run/run.ts';
import type { ExecutionOptions, ModuleCall, RunResult } from './executor/run/run-options.ts';
import { type ProjectOptions, startProject } from './executor/run/start-project.ts';
import { Stats } from './executor/run/stats.ts';
import type { Inspector } from './inspect/inspector.ts';
import type { Inventory } from './inventory/inventory.ts';
import { badArgument, checkArguments } from './library-arguments/check-arguments.ts';
import type { Playbook } from './playbook/playbook.ts';
import type { EventOf } from './plugin/events.ts';
import type { PluginKind } from './plugin/kinds.ts';
import type { Review } from './plugin/review.ts';
import { loadInventory as readInventory } from './project/inventory.ts';
import type { Project } from './project/project.ts';
import type { Secrets } from './secrets/secrets.ts';

export { type Diagnostic, ExitCode, FettleError } from './diagnostics/diagnostic.ts';
export type { PlaybookSource } from './executor/run/playbook-sources.ts';
export type { ExecutionOptions, ModuleCall, ResumeOptions, RunResult, Selection } from './executor/run/run-options.ts';
export type { ProjectOptions } from './executor/run/start-project.ts';
export type { Inventory } from './inventory/inventory.ts';
export type * from './plugin/events.ts';
export type { Finding, Review, ReviewedTask } from './plugin/review.ts';

export { reviewAsMarkdown } from './plugin/review-markdown.ts';
export { type Json, type JsonObject, type PlainObject, toPlain } from './values/plain.ts';

export type RunOptions = ProjectOptions & ExecutionOptions;
export type PlanOptions = Omit<RunOptions, 'check' | 'diff' | 'step' | 'showSecrets' | 'journal' | 'resume'> & {
  readonly out?: string;
};
export type ApplyOptions = Omit<RunOptions, 'check' | 'step' | 'journal' | 'resume'> & Allowed;

/** What an inventory's vaults held stays masked in the runs that use it. */
const inventorySecrets = new WeakMap<Inventory, Secrets>();

/** The plugins of one kind that fettle brings with it. Those of ansible.builtin have no prefix. */
export function builtinNames(kind: PluginKind): string[] {
  const kinds = Object.keys(builtins).filter((key) => key !== 'collections');
  if (kinds.includes(kind)) return Object.keys(builtins[kind]);
  throw badArgument(`kind must be one of ${kinds.join(', ')}`);
}

/** Settings, vaults, plugins and templates, without a run. */
export async function openProject(options: ProjectOptions = {}): Promise<Project> {
  checkArguments({ options, projectOptions: options });
  return (await startProject(builtins, options)).project;
}

/** Reads inventory files, folders, programs and lists of hosts. By default, those of the `inventory` setting. */
export async function loadInventory(
  sources?: string | readonly string[],
  options: ProjectOptions = {},
): Promise<Inventory> {
  checkArguments({ sources, options, projectOptions: options });
  const { project, bus } = await startProject(builtins, options);
  const inventory = await readInventory(project, typeof sources === 'string' ? [sources] : sources)
    .catch((error) => {
      throw bus.masked(error);
    })
    .finally(() => project.close());
  inventorySecrets.set(inventory, project.secrets);
  return inventory;
}

/** Resolves once every host is done, also when some failed. It rejects with a FettleError when the run cannot go on. */
export async function runPlaybook(
  playbooks: PlaybookSource | readonly PlaybookSource[],
  options: RunOptions = {},
): Promise<RunResult> {
  checkArguments({ playbooks, options });
  return execute(options, { adHoc: false, sources: [playbooks].flat() }, async (run) => {
    const loaded = await playbooksOf(run, playbooks);
    run.checkLimit();
    return loaded;
  });
}

/** Runs playbooks in check mode and gives the plan for review. With `out`, it also saves the plan for `applyPlan`. */
export async function planPlaybook(
  playbooks: PlaybookSource | readonly PlaybookSource[],
  planOptions: PlanOptions = {},
): Promise<RunResult & { readonly review: Review }> {
  checkArguments({ playbooks, planOptions });
  const { out, ...options } = planOptions;
  checkArguments({ options });
  const { beginPlan } = await import('./executor/plan/index.ts');
  let plan: Awaited<ReturnType<typeof beginPlan>> | undefined;
  const result = await execute({ ...options, check: true, diff: true }, { adHoc: false }, async (run) => {
    plan = await beginPlan(run, [playbooks].flat(), out);
    return plan.playbooks;
  });
  return { ...result, review: plan?.finish(result.exitCode) ?? { plays: [], hostCount: 0, isInterrupted: true } };
}

/** Runs playbooks for real, but fails a host before any change that the plan in `file` did not show. */
export async function applyPlan(
  file: string,
  playbooks: PlaybookSource | readonly PlaybookSource[],
  applyOptions: ApplyOptions = {},
): Promise<RunResult> {
  checkArguments({ file, playbooks, applyOptions });
  const { allow, allowDependent, ...options } = applyOptions;
  checkArguments({ options });
  const { beginApply } = await import('./executor/plan/index.ts');
  return execute(options, { adHoc: false }, (run) =>
    beginApply(run, [playbooks].flat(), file, { allow, allowDependent }),
  );
}

/** What a saved plan showed. */
export async function readPlan(file: string, options: ProjectOptions = {}): Promise<Review> {
  checkArguments({ file, options, projectOptions: options });
  const { readPlanFile } = await import('./executor/plan/plan-file.ts');
  const settings = loadSettings({ overrides: options.settings, env: options.env, cwd: options.cwd, report() {} });
  return readPlanFile(settings.config.path(file), settings).review;
}

/** Runs one module on the hosts that match a pattern. */
export async function runModule(call: ModuleCall, options: RunOptions = {}): Promise<RunResult> {
  checkArguments({ call, options });
  return execute(options, { adHoc: true }, async (run) => {
    run.checkLimit(call.pattern);
    return [await adHocPlaybook(run, call)];
  });
}

/** Runs any number of modules over connections that stay open until `ask` is done. */
export async function withConsole<Answer>(
  options: RunOptions,
  ask: (hosts: HostConsole) => Promise<Answer>,
): Promise<Answer> {
  checkArguments({ options, ask });
  if (namesJournal(options)) throw badArgument('a console has no journal, and cannot resume one');
  return withRun(options, async (run, bus) => {
    const { HostConsole } = await import('./executor/console.ts');
    run.checkLimit();
    run.loadContext().enterFolder(run.variables.playFolder);
    const { display, callbacks } = options;
    await attachCallbacks(bus, run.project, { display, adHoc: true, extra: callbacks, view: () => run.view([]) });
    return ask(new HostConsole(run, bus));
  });
}

/** Asks questions about playbooks that are answered without connecting to any host. */
export async function inspect<Answer>(
  options: RunOptions,
  ask: (inspector: Inspector) => Promise<Answer>,
): Promise<Answer> {
  checkArguments({ options, ask });
  return withRun(options, async (run) => {
    const { Inspector } = await import('./inspect/inspector.ts');
    return ask(new Inspector(run));
  });
}

const namesJournal = ({ journal, resume }: RunOptions) => journal !== undefined || resume !== undefined;

function execute(
  options: RunOptions,
  { adHoc, sources }: { adHoc: boolean; sources?: readonly PlaybookSource[] },
  load: (run: Run) => Promise<Playbook[]>,
): Promise<RunResult> {
  const { display, callbacks, keepResults = !display } = options;
  let isLoaded = false;
  const work = async (run: Run, bus: EventBus) => {
    const playbooks = await load(run);
    isLoaded = true;
    // Only now, since callbacks may lie beside a playbook or in a role.
    await attachCallbacks(bus, run.project, { display, adHoc, extra: callbacks, view: () => run.view(playbooks) });
    const results: EventOf<'result'>[] = [];
    if (keepResults) bus.subscribe((event) => event.type === 'result' && results.push(withPlainResult(event)));
    const start = () => new PlaybookExecutor(run).execute(playbooks, { adHoc });
    const isRecordedAnyway = run.project.settings.journalFolder !== undefined && !adHoc && !run.check && !run.overseer;
    if (!namesJournal(options) && !isRecordedAnyway) return { ...(await start()), results };
    const { withJournal } = await import('./executor/journal/with-journal.ts');
    return { ...(await withJournal(run, playbooks, start)), results };
  };
  return withRun(options, work, sources).catch((error) => {
    // An abort cuts loading short, wherever that had got to.
    if (isLoaded || !options.signal?.aborted) throw error;
    return { exitCode: ExitCode.interrupted, stats: new Stats(), roundTrips: 0, results: [] };
  });
}

async function withRun<T>(
  options: RunOptions,
  work: (run: Run, bus: EventBus) => Promise<T>,
  playbooks: readonly PlaybookSource[] = [],
): Promise<T> {
  const { project, bus } = await startProject(builtins, options);
  const inherited = options.inventory && inventorySecrets.get(options.inventory);
  if (inherited) project.secrets.addAll(inherited);
  const interrupt = () => project.interrupt();
  let run: Run | undefined;
  try {
    for (const folder of foldersOf(playbooks, project.settings)) project.addPlaybookFolder(folder);
    run = await Run.open(project, options);
    // A task that waits for a Python lookup ends only when that Python does.
    run.signal.addEventListener('abort', interrupt);
    return await work(run, bus);
  } catch (error) {
    throw bus.masked(error);
  } finally {
    await run?.close();
    run?.signal.removeEventListener('abort', interrupt);
    await bus.close().finally(() => project.close());
  }
}
