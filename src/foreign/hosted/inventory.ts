import { FettleError } from '../../diagnostics/diagnostic.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { PluginFile } from '../../loader/plugin-files.ts';
import type { InventoryPlugin } from '../../plugin/inventory.ts';
import type { Dict, List, Value } from '../../values/value.ts';
import type { ForeignProject } from '../project.ts';
import { resolved } from '../values.ts';
import { describePlugin, hostPlugin } from './ansible.ts';

/** How hosts and groups go to and from fettle_inventory.py. */
export type Listing = [
  hosts: [name: string, variables: Dict][],
  groups: [name: string, variables: Dict, children: string[], hosts: string[]][],
];

export async function loadPythonInventory(project: ForeignProject, file: PluginFile): Promise<InventoryPlugin> {
  const worker = await hostPlugin(project, 'inventory', file);
  const plugin = describePlugin('inventory', file);
  const { signal } = project.settings.config;
  return {
    doc: `The Python inventory plugin ${file.path}.`,
    accepts: async (source) => (await worker.call('fettle_inventory.accepts', [plugin, source], { signal })) === true,
    async load(source, { inventory, extraVars, refresh }) {
      const earlier = inventory.sources.slice(0, Math.max(0, inventory.sources.indexOf(source)));
      const args = [
        plugin,
        source,
        openListingOf(project, inventory),
        earlier,
        resolved(extraVars, project.files),
        !refresh,
      ];
      const reader = await worker.fork();
      const changes = await reader.call('fettle_inventory.parse', args, { signal }).finally(() => reader.close());
      apply(changes as List as Listing, inventory, worker.label);
    },
  };
}

/** With its vaults opened. */
export function openListingOf({ files }: ForeignProject, inventory: Inventory): List {
  return listingOf(inventory, (dicts) => resolved(new Map(dicts.flatMap((dict) => [...dict])), files));
}

export function listingOf({ hosts, groups }: Inventory, merged: (sources: readonly Dict[]) => Value): List {
  const names = (members: Iterable<{ name: string }>) => Array.from(members, ({ name }) => name);
  return [
    Array.from(hosts, ([name, host]) => [name, merged(host.variables)]),
    Array.from(groups, ([name, group]) => [name, merged(group.variables), names(group.children), names(group.hosts)]),
  ];
}

export function apply([hosts, groups]: Listing, inventory: Inventory, label: string): void {
  const left = new Set([...hosts, ...groups].map(([name]) => name));
  const removed = [...inventory.hosts.keys(), ...inventory.groups.keys()].find((name) => !left.has(name));
  if (removed !== undefined) {
    const summary = `${label} removes ${removed}, which came from an earlier source, and fettle does not support that`;
    throw new FettleError({ code: 'unsupported', summary });
  }
  for (const [name, variables] of hosts) inventory.setVariables(inventory.addHost(name), variables);
  for (const [name, variables] of groups) inventory.setVariables(inventory.addGroup(name), variables);
  for (const [name, , children, members] of groups) {
    const group = inventory.addGroup(name);
    for (const child of children) inventory.addChild(group, inventory.addGroup(child));
    for (const member of members) inventory.addHost(member, group);
  }
}
