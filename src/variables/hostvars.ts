import type { InventoryHost } from '../inventory/host.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { Scope } from '../template/model/contracts.ts';
import { LazyDict } from '../values/lazy-dict.ts';
import type { Dict, Value } from '../values/value.ts';

interface Sources {
  readonly inventory: Inventory;
  scopeOf(host: InventoryHost): Scope;
  viewOf(scope: Scope): Dict;
}

/**
 * Each host's entry renders a variable when it is first read. While a task goes from host to host, one host's result
 * must not cost all the other entries, or a template that loops over them would render each again for every host.
 */
export class Hostvars {
  /** By the name that was asked for. */
  readonly #entries = new Map<Value, Dict>();
  /** The names of the entries that do not follow from the variables of a host of that name alone. */
  readonly #unsteady = new Set<Value>();
  #all: Dict | undefined;
  #hasChanged = false;

  constructor(private readonly sources: Sources) {}

  get all(): Dict {
    this.#all ??= new Entries(this.sources.inventory, (name) => this.#entries.get(name) ?? this.#open(name));
    return this.#all;
  }

  /** This host's variables have changed. */
  forget(host: string): void {
    this.#entries.delete(host);
    this.forgetUnsteady();
    this.#all = undefined;
    this.#hasChanged = true;
  }

  /** A lookup, chance or the clock may give something else by now. */
  forgetUnsteady(): void {
    for (const name of this.#unsteady) this.#entries.delete(name);
    this.#unsteady.clear();
  }

  forgetAll(): void {
    this.#entries.clear();
    this.#unsteady.clear();
    this.#all = undefined;
    this.#hasChanged = false;
  }

  noteEffect(): undefined {
    this.#hasChanged = true;
  }

  /** Tests such as `exists` look at the controller's files, which the task may have changed too. */
  endTask(): void {
    if (this.#hasChanged) this.forgetAll();
    else this.forgetUnsteady();
  }

  #open(name: Value): Dict | undefined {
    const { inventory, scopeOf, viewOf } = this.sources;
    const host = typeof name === 'string' ? inventory.host(name) : undefined;
    if (!host) return undefined;
    const scope = scopeOf(host);
    const noteUnsteady = () => void this.#unsteady.add(name);
    if (host.name !== name) noteUnsteady();
    // An entry keeps the values that it has, but would search for a missing one each time.
    const found = new Map<string, Value | undefined>();
    const entry = viewOf({
      beforeEffect: scope.beforeEffect,
      noteUnsteady,
      names: () => scope.names(),
      get(variable) {
        if (variable === 'hostvars') noteUnsteady();
        if (!found.has(variable)) found.set(variable, scope.get(variable));
        return found.get(variable);
      },
    });
    this.#entries.set(name, entry);
    return entry;
  }
}

/** It keeps no entry itself, so that a new one costs nothing for each host that is read. */
class Entries extends LazyDict {
  constructor(
    inventory: Inventory,
    private readonly entryOf: (name: Value) => Dict | undefined,
  ) {
    super({
      model: inventory.hosts,
      keys: () => inventory.hosts.keys(),
      has: (name) => typeof name === 'string' && inventory.host(name) !== undefined,
      get: entryOf,
    });
  }

  override get(name: Value): Dict | undefined {
    return this.entryOf(name);
  }
}
