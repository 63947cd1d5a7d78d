import type { PluginRegistry } from '../../loader/registry.ts';
import { BlockStep } from '../../playbook/block-step.ts';
import { coreName } from '../../playbook/collections.ts';
import { STATEMENTS } from '../../playbook/invocation.ts';
import type { Task } from '../../playbook/task.ts';
import type { ActionPlugin } from '../../plugin/action.ts';
import type { ModulePlugin } from '../../plugin/module.ts';
import { UnknownModule } from './unknown-module.ts';

/** What a task's action names. An action plugin takes the place of a module of the same name. */
export type Callee = { readonly name: string } & (
  | { readonly action: ActionPlugin; readonly module?: undefined }
  | { readonly module: ModulePlugin; readonly action?: undefined }
);

export function isCallable(plugins: PluginRegistry, name: string, collections: readonly string[]): boolean {
  const isStatement = STATEMENTS.includes(coreName(name));
  return isStatement || plugins.has('action', name, collections) || plugins.has('module', name, collections);
}

export async function loadCallee(
  plugins: PluginRegistry,
  name: string,
  { lineage, invocation }: Task,
): Promise<Callee> {
  const action = await plugins.find('action', name, lineage.collections);
  if (action) return { name, action };
  const module = await plugins.find('module', name, lineage.collections);
  if (module) return { name, module };
  throw new UnknownModule(plugins, name, invocation.span);
}

/** Whether the name means another module on a Windows host. One that sends a controller's file does an action's work. */
export const hasWindowsNamesake = (plugins: PluginRegistry, { name, module }: Callee, { lineage }: Task): boolean =>
  module !== undefined && !module.controllerFile && plugins.differsOnWindows(name, lineage.collections);

/** What a task calls, if that is a plugin that exists and its name is no template. */
export async function calleeOf(plugins: PluginRegistry, task: Task): Promise<Callee | undefined> {
  const { action } = task.invocation;
  if (typeof action !== 'string' || task.isInclude || task.action === 'meta' || task instanceof BlockStep)
    return undefined;
  return isCallable(plugins, action, task.lineage.collections) ? loadCallee(plugins, action, task) : undefined;
}
