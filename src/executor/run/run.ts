import { setMaxListeners } from 'node:events';
import { readersOf, type Settings } from '../../config/settings.ts';
import { Connections } from '../../connections/connections.ts';
import { FettleError } from '../../diagnostics/diagnostic.ts';
import { InventoryAdditions } from '../../inventory/additions.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { parseLimit, selectHosts } from '../../inventory/patterns.ts';
import { isInSlice } from '../../inventory/slices.ts';
import { WorkerPool } from '../../pacing/worker-pool.ts';
import type { LoadContext } from '../../playbook/load-context.ts';
import type { Playbook } from '../../playbook/playbook.ts';
import { splitTags, TagSelection } from '../../playbook/tags.ts';
import { loadInventory, refreshInventory } from '../../project/inventory.ts';
import type { Project } from '../../project/project.ts';
import { flattenLayers } from '../../scopes/flatten.ts';
import type { Layer } from '../../scopes/layer.ts';
import type { Dict } from '../../values/value.ts';
import { loadExtraVars } from '../../variables/extra-vars.ts';
import { VariableManager } from '../../variables/manager.ts';
import { PlayVariables } from '../../variables/play-variables.ts';
import { isCallable } from '../callee/callee.ts';
import { freeFormOf } from '../callee/free-form.ts';
import { Foresight } from '../effects/foresight.ts';
import { Forks } from '../effects/forks.ts';
import { Gate, type Hook } from '../effects/gate.ts';
import type { Overseer } from '../task/overseer.ts';
import type { TaskServices } from '../task/services.ts';
import { commandLineOf } from './command-line.ts';
import type { RunJournal } from './run-journal.ts';
import type { ExecutionOptions } from './run-options.ts';
import { StartedWork } from './started-work.ts';
import { Stats } from './stats.ts';

/** What the plays of one run share. */
export class Run {
  readonly check: boolean;
  readonly diff: boolean;
  readonly tags: TagSelection;
  readonly signal: AbortSignal;
  readonly stats = new Stats();
  readonly failed = new Set<string>();
  readonly unreachable = new Set<string>();
  readonly additions: InventoryAdditions;
  readonly variables: VariableManager;
  readonly connections: Connections;
  readonly services: TaskServices;
  readonly pool: WorkerPool;
  readonly forks: Forks;
  readonly gate: Gate;
  readonly foresight = new Foresight();
  /** Cleared when the user answers "continue". */
  stepping: boolean;
  /** Kept only once a callback has asked for it. */
  started: StartedWork | undefined;
  /** Set while a plan is made or applied. */
  overseer: Overseer | undefined;
  /** Set while the run is recorded. */
  journal: RunJournal | undefined;
  readonly #limit: readonly string[] | undefined;

  /** `hooks` hear of every effect from here on. */
  static async open(project: Project, options: ExecutionOptions, hooks: readonly Hook[] = []): Promise<Run> {
    const extraVars = loadExtraVars(project, options.extraVars);
    const inventory =
      options.inventory ?? (await loadInventory(project, undefined, flatten(project, extraVars), options.flushCache));
    return new Run(project, options, inventory, extraVars, hooks);
  }

  private constructor(
    readonly project: Project,
    readonly options: ExecutionOptions,
    readonly inventory: Inventory,
    extraVars: readonly Layer[],
    private readonly hooks: readonly Hook[],
    { earlier, forks }: { earlier?: Run; forks?: number } = {},
  ) {
    const { settings, plugins, emit } = project;
    const { tags, skipTags = settings.tagsSkip, passwords, live } = options;
    this.check = options.check ?? false;
    this.diff = options.diff ?? settings.diffAlways;
    this.tags = new TagSelection(tagsToRun(tags, settings), skipTags.flatMap(splitTags));
    this.signal = options.signal ?? new AbortController().signal;
    setMaxListeners(0, this.signal);
    this.stepping = options.step ?? false;
    this.additions = earlier?.additions ?? new InventoryAdditions(inventory);
    this.started = earlier?.started;
    this.variables = earlier?.variables ?? new VariableManager(this, extraVars);
    this.connections = earlier?.connections ?? new Connections({ controller: project, plugins, emit, passwords, live });
    const { variables, connections, additions, signal, check, diff } = this;
    this.services = {
      project,
      variables,
      connections,
      additions,
      signal,
      check,
      diff,
      commandLine: () => commandLineOf(this),
    };
    this.pool = new WorkerPool(forks ?? readersOf(settings));
    this.forks = new Forks(forks ?? settings.forks);
    const overseen: Hook = (effect, cause) => this.overseer?.hook(effect, cause);
    this.gate = new Gate(project.terminal, [
      overseen,
      ...hooks,
      this.foresight.hook,
      () => variables.hostvars.noteEffect(),
    ]);
    // As in Ansible, `--limit "$A,$B"` with nothing in either is no limit.
    this.#limit = /[^\s,]/.test(options.limit ?? '') ? parseLimit(options.limit ?? '', settings.config.cwd) : undefined;
  }

  /** A further run with this one's hosts, variables and connections, which this one still closes. */
  next(signal?: AbortSignal, forks?: number): Run {
    const { project, options, inventory, variables, hooks } = this;
    const either = signal ? AbortSignal.any([this.signal, signal]) : this.signal;
    return new Run(project, { ...options, signal: either }, inventory, variables.extra, hooks, {
      earlier: this,
      forks,
    });
  }

  /** The names of the hosts that a pattern selects, within the limit and the slice. */
  select(pattern: string | readonly string[]): string[] {
    const { slice } = this.options;
    const names = selectHosts(this.inventory, pattern, this.#limit).map((host) => host.name);
    return slice ? names.filter((name) => isInSlice(name, slice)) : names;
  }

  /** A limit that leaves nothing is a mistake. An empty inventory is not: the play may be for localhost. */
  checkLimit(pattern = 'all'): void {
    if (this.inventory.hosts.size === 0 || selectHosts(this.inventory, pattern, this.#limit).length > 0) return;
    if (this.#limit === undefined || selectHosts(this.inventory, this.#limit).some((host) => host.implicit)) return;
    const summary = `no host is left by the limit "${this.options.limit}"`;
    throw new FettleError({ code: 'no-hosts', summary, hint: 'see the hosts with fettle-inventory --graph' });
  }

  view(playbooks: readonly Playbook[]): StartedWork {
    this.started ??= new StartedWork(this, playbooks);
    return this.started;
  }

  refreshInventory(): Promise<void> {
    this.gate.pass({ kind: 'plugin', name: 'inventory' });
    return refreshInventory(this.project, this.inventory, this.additions, flatten(this.project, this.variables.extra));
  }

  loadContext(recover?: LoadContext['recover']): LoadContext {
    const { project, variables } = this;
    const { settings, collections, report, plugins, files } = project;
    return {
      settings,
      collections,
      report,
      recover,
      signal: this.signal,
      readData: (path) => files.readData(path),
      isAction: (name, searched) => isCallable(plugins, name, searched),
      freeFormOf: (name, searched) => freeFormOf(plugins, name, searched),
      serving: (purpose) => plugins.catalogued.serving(purpose),
      enterFolder: (folder) => plugins.addFolder(folder),
      async templar(play, lineage) {
        const playVariables = new PlayVariables(variables, play);
        await playVariables.prepare();
        return project.templar(variables.scope({ play: playVariables, lineage }));
      },
    };
  }

  async close(): Promise<void> {
    await Promise.all([this.connections.close(), this.variables.close()]);
  }
}

const flatten = ({ settings }: Project, strongestFirst: readonly Layer[]): Dict =>
  flattenLayers(strongestFirst.toReversed(), settings.hashBehaviour);

/** As in Ansible, `--tags "$EMPTY"` and an empty setting ask for a tag that no task has, and not for every task. */
function tagsToRun(given: readonly string[] | undefined, { tagsRun, config }: Settings): string[] {
  const written = given ?? tagsRun;
  const from = given ? 'flag' : config.origins.get('tagsRun')?.from;
  const tags = written.flatMap(splitTags);
  return tags.length === 0 && (written.length > 0 || from === 'env' || from === 'file') ? [''] : tags;
}
