import type { Group } from '../../inventory/group.ts';
import type { InventoryHost } from '../../inventory/host.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { parseLimit, selectHosts } from '../../inventory/patterns.ts';
import { openFactCache } from '../../project/fact-cache.ts';
import { loadInventory } from '../../project/inventory.ts';
import { InventoryVariables } from '../../project/inventory-variables.ts';
import type { Project } from '../../project/project.ts';
import { flattenLayers } from '../../scopes/flatten.ts';
import { factsAsVariables } from '../../scopes/host-memory.ts';
import type { Layer } from '../../scopes/layer.ts';
import type { Dict } from '../../values/value.ts';

export interface ViewOptions {
  /** Lowest precedence first. */
  readonly extraVars: readonly Layer[];
  readonly limit?: string;
  readonly flushCache?: boolean;
}

/** The hosts and variables that fettle-inventory shows. */
export class InventoryView {
  static async open(project: Project, { extraVars, limit, flushCache }: ViewOptions): Promise<InventoryView> {
    const { config, playbookDir, inventoryExport, hashBehaviour } = project.settings;
    if (playbookDir) project.addPlaybookFolder(playbookDir);
    const inventory = await loadInventory(project, undefined, flattenLayers(extraVars, hashBehaviour), flushCache);
    const folder = playbookDir ?? (inventoryExport ? undefined : config.cwd);
    const variables = await InventoryVariables.open(project, inventory, folder ? [folder] : [], { forTasks: false });
    const shown = limit ? new Set(selectHosts(inventory, 'all', parseLimit(limit, config.cwd))) : undefined;
    const facts = await readFacts(project, [...inventory.hosts.keys()], flushCache);
    return new InventoryView(project, inventory, variables, facts, extraVars, shown);
  }

  private constructor(
    readonly project: Project,
    readonly inventory: Inventory,
    private readonly variables: InventoryVariables,
    private readonly facts: ReadonlyMap<string, Dict>,
    private readonly extraVars: readonly Layer[],
    private readonly shown: ReadonlySet<InventoryHost> | undefined,
  ) {}

  /** Those that the limit leaves. */
  within(hosts: Iterable<InventoryHost>): InventoryHost[] {
    return [...hosts].filter((host) => this.shown?.has(host) ?? true);
  }

  /** Lowest precedence first. */
  hostLayers(host: InventoryHost): Layer[] {
    const own = this.variables.ownLayers(host);
    const { inventoryExport, injectFactsAsVars } = this.project.settings;
    if (inventoryExport) return own;
    const facts = injectFactsAsVars && this.facts.get(host.name);
    const cached = facts ? [{ values: factsAsVariables(facts), origin: 'cached facts' }] : [];
    return this.variables.groupLayers(host).concat(own, cached, this.extraVars);
  }

  hostVariables(host: InventoryHost): Dict {
    return flattenLayers(this.hostLayers(host), this.project.settings.hashBehaviour);
  }

  groupVariables(group: Group): Dict {
    const variables = flattenLayers(this.variables.ownLayers(group), this.project.settings.hashBehaviour);
    return group.priority === 1 ? variables : variables.set('ansible_group_priority', group.priority);
  }

  /** Without --export, a listing shows a group's variables on its hosts instead. */
  exportedVariables(group: Group): Dict {
    return this.project.settings.inventoryExport ? this.groupVariables(group) : new Map();
  }
}

async function readFacts(project: Project, hosts: string[], flush = false): Promise<Map<string, Dict>> {
  const cache = await openFactCache(project);
  try {
    if (flush) await cache.delete(hosts);
    return await cache.get(hosts);
  } finally {
    await cache.close();
  }
}
