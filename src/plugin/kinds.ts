import type { FilterPlugin, TestPlugin } from '../template/model/contracts.ts';
import type { ActionPlugin } from './action.ts';
import type { BecomePlugin, HostedBecome } from './become.ts';
import type { CachePlugin } from './cache.ts';
import type { CallbackPlugin } from './callback.ts';
import type { Catalog } from './catalog.ts';
import type { ConnectionPlugin } from './connection.ts';
import type { HostedCallback } from './hosted-callback.ts';
import type { InventoryPlugin } from './inventory.ts';
import type { LookupPlugin } from './lookup.ts';
import type { ModulePlugin } from './module.ts';
import type { HostedShell, ShellPlugin } from './shell.ts';
import type { StrategyPlugin } from './strategy.ts';
import type { TerminalPlugin } from './terminal.ts';
import type { NameTraits } from './traits.ts';
import type { VarsPlugin } from './vars.ts';

/** Every kind of plugin, with its contract. */
export interface PluginKinds {
  action: ActionPlugin;
  become: BecomePlugin | HostedBecome;
  cache: CachePlugin;
  callback: CallbackPlugin | HostedCallback;
  connection: ConnectionPlugin;
  filter: FilterPlugin;
  inventory: InventoryPlugin;
  lookup: LookupPlugin;
  module: ModulePlugin;
  shell: ShellPlugin | HostedShell;
  strategy: StrategyPlugin;
  terminal: TerminalPlugin;
  test: TestPlugin;
  vars: VarsPlugin;
}

export type PluginKind = keyof PluginKinds;
export type Builtins = { readonly [Kind in PluginKind]: Catalog<PluginKinds[Kind]> } & {
  /** For the modules of collections that fettle has no version of. */
  readonly collections: {
    readonly traits: Readonly<Record<string, NameTraits>>;
    /** What to use on Windows in place of a module for POSIX hosts, by its short name. */
    readonly onWindows: Readonly<Record<string, string>>;
  };
};
