import { equals } from '../values/compare.ts';
import type { Dict } from '../values/value.ts';
import type { Inventory } from './inventory.ts';

/** What `add_host` and `group_by` did to an inventory. It outlives `meta: refresh_inventory`. */
export class InventoryAdditions {
  readonly #history: (() => boolean)[] = [];

  constructor(private readonly inventory: Inventory) {}

  /** Tells whether anything changed. */
  addHost(name: string, groups: readonly string[], variables: Dict): boolean {
    return this.#perform(() => {
      const { inventory } = this;
      const isNew = !inventory.hosts.has(name);
      const host = inventory.hosts.get(name) ?? inventory.addHost(name, inventory.all);
      const differs = [...variables].some(([key, value]) => {
        const current = host.variables.findLast((dict) => dict.has(key))?.get(key);
        return current === undefined || !equals(current, value);
      });
      if (differs) inventory.setVariables(host, variables);
      const before = host.parents;
      for (const group of groups) inventory.addHost(name, inventory.addGroup(group));
      return isNew || differs || host.parents !== before;
    });
  }

  /** Tells whether anything changed. */
  addToGroup(hostName: string, groupName: string, parents: readonly string[]): boolean {
    return this.#perform(() => {
      const { inventory } = this;
      const host = inventory.host(hostName);
      if (!host) return false; // gone since a refresh
      const group = inventory.addGroup(groupName);
      const before = group.parents.size + group.hosts.size;
      for (const parent of parents) inventory.addChild(inventory.addGroup(parent), group);
      inventory.join(host, group);
      return group.parents.size + group.hosts.size > before;
    });
  }

  replay(): void {
    for (const change of this.#history) {
      change();
      this.inventory.reconcile();
    }
  }

  #perform(change: () => boolean): boolean {
    const changed = change();
    this.inventory.reconcile();
    this.#history.push(change);
    return changed;
  }
}
