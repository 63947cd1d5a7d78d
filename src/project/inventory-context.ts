import type { Inventory } from '../inventory/inventory.ts';
import type { InventoryContext } from '../plugin/inventory.ts';
import { flattenLayers } from '../scopes/flatten.ts';
import { factsAsVariables, factsNamespace } from '../scopes/host-memory.ts';
import type { Dict } from '../values/value.ts';
import { openFactCache } from './fact-cache.ts';
import { InventoryVariables } from './inventory-variables.ts';
import type { Project } from './project.ts';

/** What an inventory plugin can use. */
export function inventoryContext(
  project: Project,
  inventory: Inventory,
  extraVars: Dict,
  refresh: boolean,
): InventoryContext {
  return {
    controller: project,
    inventory,
    extraVars,
    refresh,
    plugin: (name) => project.plugins.require('inventory', name),
    async hostVariables({ fromFiles }) {
      const variables = fromFiles
        ? await InventoryVariables.open(project, inventory)
        : new InventoryVariables(project, inventory, []);
      return (host) => flattenLayers(variables.layers(host), project.settings.hashBehaviour);
    },
    async cachedFacts() {
      const cache = await openFactCache(project);
      const facts = await cache.get([...inventory.hosts.keys()]).finally(() => cache.close());
      const asVariables = (dict: Dict) => factsAsVariables(dict).set('ansible_facts', factsNamespace(dict));
      return new Map(Array.from(facts, ([host, dict]) => [host, asVariables(dict)]));
    },
    templar: (variables) =>
      project.templar({ get: (name) => variables.get(name), names: () => Array.from(variables.keys(), String) }),
  };
}
