import type { InventoryHost } from '../inventory/host.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { Templar } from '../template/model/contracts.ts';
import type { Dict } from '../values/value.ts';
import type { Controller } from './controller.ts';
import type { Options } from './options/options.ts';

export type { Group } from '../inventory/group.ts';
export type { Inventory, InventoryHost };

/** What an inventory plugin is given with each source. */
export interface InventoryContext {
  readonly controller: Controller;
  /** What earlier sources gave, to add to. */
  readonly inventory: Inventory;
  /** What `-e` gave. */
  readonly extraVars: Dict;
  /** Set by `--flush-cache` and `meta: refresh_inventory`: what a plugin has cached must not be used. */
  readonly refresh: boolean;
  /** Another inventory plugin, to hand the source to. */
  plugin(name: string): Promise<InventoryPlugin>;
  /** Gives a reader of each host's variables so far. With `fromFiles`, they include group_vars and host_vars. */
  hostVariables(options: { fromFiles: boolean }): Promise<(host: InventoryHost) => Dict>;
  /** The facts that earlier runs left in the fact cache, as the variables of each host. */
  cachedFacts(): Promise<ReadonlyMap<string, Dict>>;
  templar(variables: Dict): Templar;
}

/** A source is the absolute path of a file, or text with a comma that names no file. */
export interface InventoryPlugin {
  /** One sentence, for fettle-doc. */
  readonly doc?: string;
  /** The keys of its YAML file, for fettle-doc. */
  readonly options?: Options<unknown>;
  /**
   * Whether a source is in this plugin's format. The first enabled plugin that accepts a source reads it.
   * A plugin without this method is used only for a YAML file whose `plugin` key names it.
   */
  accepts?(source: string, controller: Controller): boolean | Promise<boolean>;
  load(source: string, context: InventoryContext): void | Promise<void>;
}

/** Makes a reader of inventory sources. */
export const defineInventory = (plugin: InventoryPlugin): InventoryPlugin => plugin;
