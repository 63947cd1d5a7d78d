import type { FilterPlugin, TestPlugin } from '../template/contracts.ts';
import type { ActionPlugin } from './action.ts';
import type { CallbackPlugin } from './callback.ts';
import type { Catalog } from './catalog.ts';
import type { ModulePlugin } from './module.ts';
import type { StrategyPlugin } from './strategy.ts';

/** Every kind of plugin, with its contract. */
export interface PluginKinds {
  action: ActionPlugin;
  callback: CallbackPlugin;
  filter: FilterPlugin;
  module: ModulePlugin;
  strategy: StrategyPlugin;
  test: TestPlugin;
}

export type PluginKind = keyof PluginKinds;
export type Builtins = { readonly [Kind in PluginKind]: Catalog<PluginKinds[Kind]> };
