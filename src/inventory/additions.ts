import { equals } from '../values/compare.ts';
import { repr } from '../values/repr.ts';
import type { Dict, Value } from '../values/value.ts';
import type { InventoryHost } from './host.ts';
import type { Inventory } from './inventory.ts';

/** A change that a task asks for. */
export type Addition = { readonly host: string } & (
  | { readonly kind: 'host'; readonly groups: readonly string[]; readonly variables: Dict }
  | { readonly kind: 'membership'; readonly group: string; readonly parents: readonly string[] }
);

/** What `add_host` and `group_by` do to an inventory. It outlives `meta: refresh_inventory`. */
export class InventoryAdditions {
  readonly #history: Addition[] = [];
  /** What the task in progress has asked for so far. Asking again is no change. */
  readonly #asked = new Set<string>();

  constructor(private readonly inventory: Inventory) {}

  /** False when the inventory is that way already. It changes nothing yet. */
  propose(addition: Addition): boolean {
    const askedBefore = this.#asked.size;
    for (const wish of this.#lacking(addition)) this.#asked.add(repr(wish));
    return this.#asked.size > askedBefore;
  }

  perform(addition: Addition): void {
    this.#apply(addition);
    this.#history.push(addition);
  }

  endTask(): void {
    this.#asked.clear();
  }

  replay(): void {
    for (const addition of this.#history) this.#apply(addition);
  }

  #lacking(addition: Addition): Value[] {
    const { inventory } = this;
    const name = addition.host;
    const host = addition.kind === 'host' ? inventory.hosts.get(name) : inventory.host(name);
    const membership = (group: string) =>
      host && inventory.findGroup(group)?.hosts.has(host) ? [] : [['member', name, group]];
    if (addition.kind === 'host') {
      const variables = [...addition.variables].filter(([key, value]) => !holds(host, key, value));
      return [
        ...(host ? [] : [['host', name]]),
        ...variables.map((entry) => ['variable', name, entry]),
        ...addition.groups.flatMap(membership),
      ];
    }
    const group = inventory.findGroup(addition.group);
    const parents = addition.parents.filter((parent) => !(group && inventory.findGroup(parent)?.children.has(group)));
    return [...membership(addition.group), ...parents.map((parent) => ['child', addition.group, parent])];
  }

  #apply(addition: Addition): void {
    const { inventory } = this;
    if (addition.kind === 'host') {
      const { host: name, variables, groups } = addition;
      const host = inventory.hosts.get(name) ?? inventory.addHost(name, inventory.all);
      if ([...variables].some(([key, value]) => !holds(host, key, value))) inventory.setVariables(host, variables);
      for (const group of groups) inventory.join(host, inventory.addGroup(group));
    } else {
      const host = inventory.host(addition.host);
      if (!host) return; // gone since a refresh
      const group = inventory.addGroup(addition.group);
      for (const parent of addition.parents) inventory.addChild(inventory.addGroup(parent), group);
      inventory.join(host, group);
    }
    inventory.reconcile();
  }
}

function holds(host: InventoryHost | undefined, name: Value, value: Value): boolean {
  const current = host?.variables.findLast((dict) => dict.has(name))?.get(name);
  return current !== undefined && equals(current, value);
}
