import { equals } from '../values/compare.ts';
import { repr } from '../values/repr.ts';
import type { Dict, Value } from '../values/value.ts';
import type { InventoryHost } from './host.ts';
import type { Inventory } from './inventory.ts';

/** A change that a task asks for. */
export interface Addition {
  /** False when the inventory is that way already. */
  readonly isChange: boolean;
  perform(): void;
}

/** What `add_host` and `group_by` do to an inventory. It outlives `meta: refresh_inventory`. */
export class InventoryAdditions {
  readonly #history: (() => void)[] = [];
  /** What the task in progress has asked for so far. Asking again is no change. */
  readonly #asked = new Set<string>();

  constructor(private readonly inventory: Inventory) {}

  host(name: string, groups: readonly string[], variables: Dict): Addition {
    const { inventory } = this;
    const known = inventory.hosts.get(name);
    const lacking = [
      ...(known ? [] : [['host', name]]),
      ...[...variables].filter(([key, value]) => !holds(known, key, value)).map((entry) => ['variable', name, entry]),
      ...groups.filter((group) => !this.#isMember(known, group)).map((group) => ['member', name, group]),
    ];
    return this.#addition(lacking, () => {
      const host = inventory.hosts.get(name) ?? inventory.addHost(name, inventory.all);
      if ([...variables].some(([key, value]) => !holds(host, key, value))) inventory.setVariables(host, variables);
      for (const group of groups) inventory.join(host, inventory.addGroup(group));
    });
  }

  membership(hostName: string, groupName: string, parents: readonly string[]): Addition {
    const { inventory } = this;
    const known = inventory.findGroup(groupName);
    const isBelow = (parent: string) => known && inventory.findGroup(parent)?.children.has(known);
    const lacking = [
      ...(this.#isMember(inventory.host(hostName), groupName) ? [] : [['member', hostName, groupName]]),
      ...parents.filter((parent) => !isBelow(parent)).map((parent) => ['child', groupName, parent]),
    ];
    return this.#addition(lacking, () => {
      const host = inventory.host(hostName);
      if (!host) return; // gone since a refresh
      const group = inventory.addGroup(groupName);
      for (const parent of parents) inventory.addChild(inventory.addGroup(parent), group);
      inventory.join(host, group);
    });
  }

  endTask(): void {
    this.#asked.clear();
  }

  replay(): void {
    for (const change of this.#history) this.#apply(change);
  }

  #isMember(host: InventoryHost | undefined, group: string): boolean {
    return host !== undefined && this.inventory.findGroup(group)?.hosts.has(host) === true;
  }

  #addition(lacking: readonly Value[], change: () => void): Addition {
    const askedBefore = this.#asked.size;
    for (const wish of lacking) this.#asked.add(repr(wish));
    const perform = () => {
      this.#apply(change);
      this.#history.push(change);
    };
    return { isChange: this.#asked.size > askedBefore, perform };
  }

  #apply(change: () => void): void {
    change();
    this.inventory.reconcile();
  }
}

function holds(host: InventoryHost | undefined, name: Value, value: Value): boolean {
  const current = host?.variables.findLast((dict) => dict.has(name))?.get(name);
  return current !== undefined && equals(current, value);
}
