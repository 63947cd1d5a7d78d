import type { Group } from '../inventory/group.ts';
import type { InventoryHost } from '../inventory/host.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { Dict } from '../values/value.ts';
import type { Controller } from './controller.ts';

/** The variables of a host or a group; later dicts win. It is asked once for each. */
export type VariableReader = (target: InventoryHost | Group) => readonly Dict[];

export interface VarsPlugin {
  /** One sentence, for fettle-doc. */
  readonly doc?: string;
  /** It runs only when `vars_plugins_enabled` names it. */
  readonly requiresEnabled?: boolean;
  /** With `inventory`, its variables count as written in the inventory. With `task`, fettle-inventory leaves them out. */
  readonly stage?: 'all' | 'inventory' | 'task';
  /** For a plugin that has to wait for its variables. It comes before they are asked for. */
  prepare?(folder: string, targets: readonly (InventoryHost | Group)[], inventory: Inventory): Promise<void>;
  /** Called for the folder of each inventory source and playbook. Undefined when the folder has nothing. */
  open(folder: string, controller: Controller): VariableReader | undefined;
}

/** Makes a source of variables for hosts and groups, like group_vars and host_vars. */
export const defineVars = (plugin: VarsPlugin): VarsPlugin => plugin;
