import type { Dict } from '../values/value.ts';
import type { InventoryHost } from './host.ts';

/** Only its Inventory changes a group. */
export class Group {
  readonly kind = 'group';
  readonly parents = new Set<Group>();
  readonly children = new Set<Group>();
  /** Its direct members. */
  readonly hosts = new Set<InventoryHost>();
  /** The `parents` of every host that is in this group alone. */
  readonly alone: readonly Group[] = [this];
  /** What inventory sources said about it, in order; later ones win. */
  variables: readonly Dict[] = [];
  /** The longest path from `all`. */
  depth: number;
  /** From `ansible_group_priority`; it decides between groups of equal depth. */
  priority = 1;

  constructor(readonly name: string) {
    this.depth = name === 'all' ? 0 : 1;
  }

  /** Its hosts and those of every group below it, nearest first. */
  allHosts(): Set<InventoryHost> {
    if (this.children.size === 0) return this.hosts;
    const hosts = new Set<InventoryHost>();
    for (const group of reachable([this], 'children')) for (const host of group.hosts) hosts.add(host);
    if (this.name === 'all') for (const host of hosts) if (host.implicit) hosts.delete(host);
    return hosts;
  }
}

/** The groups themselves, then those above or below them, breadth first. */
export function reachable(start: Iterable<Group>, direction: 'parents' | 'children'): Set<Group> {
  const found = new Set(start);
  for (const group of found) for (const next of group[direction]) found.add(next);
  return found;
}
