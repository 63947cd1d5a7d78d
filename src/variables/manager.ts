import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { ansiblePython } from '../config/ansible-core.ts';
import { messageOf } from '../diagnostics/diagnostic.ts';
import { getOrAdd } from '../helpers/memoize.ts';
import { InventoryHost } from '../inventory/host.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { Lineage } from '../playbook/lineage.ts';
import type { TagSelection } from '../playbook/tags.ts';
import type { VariableLevel } from '../plugin/action.ts';
import type { FactCache } from '../plugin/cache.ts';
import { openFactCache } from '../project/fact-cache.ts';
import { InventoryVariables } from '../project/inventory-variables.ts';
import type { Project } from '../project/project.ts';
import { HostMemory } from '../scopes/host-memory.ts';
import type { Layer } from '../scopes/layer.ts';
import { firstIn, LayeredScope, mergeDeeply } from '../scopes/scope.ts';
import type { BeforeEffect } from '../template/model/contracts.ts';
import { needsRendering } from '../template/runtime/lazy.ts';
import type { Dict, Value } from '../values/value.ts';
import { Hostvars } from './hostvars.ts';
import { fallbackVariables, magicVariables, searchPath } from './magic.ts';
import type { PlayVariables } from './play-variables.ts';

/** Whose variables are meant. Each part that is left out takes its levels of precedence with it. */
export interface View {
  readonly host?: InventoryHost;
  readonly play?: PlayVariables;
  readonly lineage?: Lineage;
  readonly delegate?: InventoryHost;
  /** When `host` is a delegate, the host whose task it is. The items of repeated blocks are that host's. */
  readonly delegator?: InventoryHost;
}

const NONE: readonly Layer[] = [];
const TIERS_ABOVE_FACTS = 8;

function paramsFor(host: InventoryHost | undefined, { params }: Lineage): readonly Layer[] {
  if (!host || !params.some(({ byHost }) => byHost)) return params;
  return params.map((layer) => layer.byHost?.get(host.name) ?? layer);
}

/** Variables or facts that a task set. They are kept once the whole task has succeeded. */
export interface Assignment {
  readonly values: Dict;
  readonly level: VariableLevel | 'facts';
  /** Under `delegate_facts`. */
  readonly delegate: string | undefined;
}

/** What variables such as `ansible_check_mode` tell of the run. */
interface RunFacts {
  readonly project: Project;
  readonly inventory: Inventory;
  readonly check: boolean;
  readonly diff: boolean;
  readonly tags: TagSelection;
  readonly options: { readonly limit?: string };
  readonly gate: { readonly pass: BeforeEffect };
}

/** Knows where every variable of a run lives, and in which order those places count. */
export class VariableManager {
  readonly project: Project;
  readonly inventory: Inventory;
  readonly hostvars: Hostvars;
  playFolder: string;
  readonly #memories = new Map<string, HostMemory>();
  readonly #strongestFirst = new WeakMap<readonly Layer[], readonly Layer[]>();
  readonly #strangers = new Map<string, InventoryHost>();
  #fromInventory: InventoryVariables | undefined;
  #besidePlay: InventoryVariables | undefined;
  #cache: FactCache | undefined;
  #python: string | undefined;

  constructor(
    readonly run: RunFacts,
    /** Strongest first. */
    readonly extra: readonly Layer[],
  ) {
    this.project = run.project;
    this.inventory = run.inventory;
    this.hostvars = new Hostvars({
      inventory: this.inventory,
      scopeOf: (host) => this.scope({ host }),
      viewOf: (scope) => this.project.templar(scope).view(),
    });
    this.playFolder = this.project.settings.playbookDir ?? this.project.settings.config.cwd;
  }

  /** Comes before any host's scope is asked for: group_vars and host_vars are also read beside the play. */
  async enterFolder(folder: string): Promise<void> {
    this.playFolder = folder;
    this.#fromInventory ??= await InventoryVariables.open(this.project, this.inventory);
    this.#besidePlay = this.#fromInventory.beside([folder]);
    await this.prepare();
    this.hostvars.forgetAll();
  }

  /** Comes before each task, for vars plugins that must be asked about hosts and groups that the run has added. */
  prepare(lineage?: Lineage): Promise<void> | undefined {
    return this.#inventoryVariablesFor(lineage)?.prepare();
  }

  async loadCachedFacts({ flush = false }): Promise<void> {
    if (this.#cache || this.project.settings.factCaching === 'memory') return;
    this.#cache = await openFactCache(this.project);
    const names = [...new Set([...this.inventory.hosts.keys(), 'localhost'])];
    if (flush) return this.#cache.delete(names);
    for (const [name, facts] of await this.#cache.get(names)) this.memoryOf(name).facts = facts;
  }

  /** `locals` are the loop's variables and the like, and beat everything. */
  scope(view: View, locals?: Dict): LayeredScope {
    const { host, play, lineage, delegate } = view;
    const source = { host, play, lineage, delegate, manager: this, scope: () => scope };
    const scope: LayeredScope = new LayeredScope({
      locals,
      extra: this.extra,
      magic: magicVariables(source),
      tiers: this.#tiers(view),
      playbookTiers: TIERS_ABOVE_FACTS,
      fallback: fallbackVariables(source),
      mergeDicts: this.#merges,
    });
    scope.beforeEffect = this.run.gate.pass;
    return scope;
  }

  /** Ansible's order of precedence, strongest first, below extra vars. */
  #tiers({ host, play, lineage, delegator }: View): (readonly Layer[])[] {
    const memory = host && this.memoryOf(host.name);
    const role = lineage?.role?.visible;
    const allRoles = play?.play.roleVariables;
    return [
      lineage ? paramsFor(delegator ?? host, lineage) : NONE,
      role?.params ?? NONE,
      memory?.layers ?? NONE,
      lineage?.vars ?? NONE,
      role?.vars ?? NONE,
      allRoles?.vars ?? NONE,
      play?.filesFor(host) ?? NONE,
      play?.vars ?? NONE,
      memory?.factLayers(this.project.settings.injectFactsAsVars) ?? NONE,
      host ? this.#inventoryLayers(host, lineage) : NONE,
      role?.defaults ?? NONE,
      allRoles?.defaults ?? NONE,
    ];
  }

  #inventoryLayers(host: InventoryHost, lineage: Lineage | undefined): readonly Layer[] {
    const weakestFirst = this.#inventoryVariablesFor(lineage)?.layers(host) ?? NONE;
    return getOrAdd(this.#strongestFirst, weakestFirst, () => weakestFirst.toReversed());
  }

  #inventoryVariablesFor(lineage: Lineage | undefined): InventoryVariables | undefined {
    const root = this.project.settings.playbookVarsRoot;
    if (root === 'top') return this.#besidePlay;
    const folders = searchPath(lineage, this.playFolder);
    return this.#fromInventory?.beside(root === 'all' ? folders.reverse() : folders.slice(0, 1));
  }

  get #merges(): boolean {
    return this.project.settings.hashBehaviour === 'merge';
  }

  /** The Python that `ansible_playbook_python` names. */
  get controllerPython(): string {
    const { settings } = this.project;
    const python = ansiblePython(settings) ?? 'python3';
    const folders = settings.config.env.PATH?.split(':') ?? [];
    this.#python ??= [...folders, '/usr/bin'].map((folder) => resolve(folder, python)).find(existsSync);
    return this.#python ?? '/usr/bin/python3';
  }

  /** A delegate need not be in the inventory; then it has the variables of `all`. */
  delegate(name: string): InventoryHost {
    const host = this.inventory.host(name) ?? this.#strangers.get(name) ?? new InventoryHost(name, undefined, true);
    if (host.implicit) this.#strangers.set(name, host);
    return host;
  }

  memoryOf(host: string): HostMemory {
    return getOrAdd(this.#memories, host, () => new HostMemory());
  }

  /** Whether an extra var decides this name, whatever a task sets. */
  isFixed(name: string): boolean {
    return firstIn(this.extra, name) !== undefined;
  }

  set(host: string, name: string, value: Value): void {
    this.memoryOf(host).set(name, value);
    this.hostvars.forget(host);
  }

  assign(host: string, { values, level }: Assignment): void {
    const memory = this.memoryOf(host);
    if (level === 'include_vars') memory.include(values, this.#merges);
    if (level === 'set_fact' || level === 'cacheable') for (const [name, value] of values) memory.set(name, value);
    if (level === 'facts' || level === 'cacheable') {
      memory.facts = this.#merges ? mergeDeeply(memory.facts, values) : new Map([...memory.facts, ...values]);
      // Facts that a journal left out must not replace those that the cache has.
      if (this.#cache && !needsRendering(memory.facts)) this.#persist(this.#cache.set(host, memory.facts));
    }
    this.hostvars.forget(host);
  }

  clearFacts(hosts: readonly string[]): void {
    for (const host of hosts) this.memoryOf(host).facts = new Map();
    this.#persist(this.#cache?.delete(hosts));
    this.hostvars.forgetAll();
  }

  async close(): Promise<void> {
    await this.#cache?.close();
  }

  /** The run has the facts either way, so a cache that fails is only worth a warning. */
  #persist(write: Promise<void> | undefined): void {
    write?.catch((error) =>
      this.project.report({ severity: 'warning', code: 'cache-write', summary: messageOf(error) }),
    );
  }
}
