import type { Group } from '../../inventory/group.ts';
import type { InventoryHost } from '../../inventory/host.ts';
import { fromPlain } from '../../values/plain.ts';
import type { Dict, List } from '../../values/value.ts';
import type { InventoryView } from './view.ts';

// Each listing can be read back as an inventory of its format.

export function jsonListing(view: InventoryView): Dict {
  const hostvars: Dict = new Map();
  for (const host of view.within(view.inventory.hosts.values())) {
    const variables = view.hostVariables(host);
    if (variables.size > 0) hostvars.set(host.name, variables);
  }
  const listing: Dict = new Map([['_meta', fromPlain({ hostvars, profile: 'inventory_legacy' })]]);
  for (const group of view.inventory.groups.values()) {
    const hosts = namesOf(hostsOf(view, group));
    const body = withoutEmpty({ hosts, children: namesOf(group.children), vars: view.exportedVariables(group) });
    if (body.size > 0) listing.set(group.name, body);
  }
  return listing;
}

export function yamlListing(view: InventoryView): Dict {
  const describeHosts = hostDescriber(view);
  const seen = new Set<Group>();
  const describe = (groups: Iterable<Group>): Dict => {
    const described: Dict = new Map();
    for (const group of groups) {
      const body = seen.has(group) ? undefined : bodyOf(group);
      if (!body || body.size > 0) described.set(group.name, body ?? new Map());
    }
    return described;
  };
  const bodyOf = (group: Group): Dict => {
    seen.add(group);
    const children = describe(group.children);
    return withoutEmpty({ children, hosts: describeHosts(group), vars: view.exportedVariables(group) });
  };
  return describe([view.inventory.all]);
}

export function tomlListing(view: InventoryView): Dict {
  const describeHosts = hostDescriber(view);
  const listing: Dict = new Map();
  for (const group of view.inventory.groups.values()) {
    const children = group.name === 'all' ? [] : namesOf(group.children);
    const body = withoutEmpty({ children, hosts: describeHosts(group), vars: view.exportedVariables(group) });
    if (body.size > 0) listing.set(group.name, body);
  }
  return listing;
}

/** Gives a group's hosts by name. A host has its variables only the first time that it is given. */
function hostDescriber(view: InventoryView): (group: Group) => Dict {
  const seen = new Set<InventoryHost>();
  return (group) => {
    const hosts: Dict = new Map();
    for (const host of hostsOf(view, group)) {
      hosts.set(host.name, seen.has(host) ? new Map() : view.hostVariables(host));
      seen.add(host);
    }
    return hosts;
  };
}

/** Every host of `all` is also in some other group. */
const hostsOf = (view: InventoryView, group: Group) => (group.name === 'all' ? [] : view.within(group.hosts));

const namesOf = (entries: Iterable<{ name: string }>) => Array.from(entries, ({ name }) => name);

function withoutEmpty(parts: Record<string, List | Dict>): Dict {
  return new Map(Object.entries(parts).filter(([, part]) => (part instanceof Map ? part.size : part.length) > 0));
}
