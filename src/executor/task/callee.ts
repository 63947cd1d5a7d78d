import type { Task } from '../../playbook/task.ts';
import type { ActionPlugin } from '../../plugin/action.ts';
import type { ModulePlugin } from '../../plugin/module.ts';
import type { PluginRegistry } from '../../plugin/registry.ts';
import { ExitCode, FettleError, type Span } from '../../values/diagnostic.ts';
import { didYouMean } from '../../values/suggest.ts';

/** What a task's action names. An action plugin takes the place of a module of the same name. */
export type Callee = { readonly name: string; readonly expressions: readonly string[] } & (
  | { readonly action: ActionPlugin; readonly module?: undefined }
  | { readonly module: ModulePlugin; readonly action?: undefined }
);

/** These are the executor's own work, and no plugin's. */
const STATEMENTS = ['meta', 'include', 'include_tasks', 'import_tasks', 'include_role', 'import_role'];

export function isCallable(plugins: PluginRegistry, name: string, collections: readonly string[]): boolean {
  const isStatement = STATEMENTS.includes(name.replace(/^ansible\.(builtin|legacy)\./, ''));
  return isStatement || plugins.has('action', name, collections) || plugins.has('module', name, collections);
}

export function unknownModule(plugins: PluginRegistry, name: string, span: Span | undefined): FettleError {
  const guess = didYouMean(name, [...STATEMENTS, ...plugins.names('action'), ...plugins.names('module')]);
  const collection = /^(?!ansible\.(?:builtin|legacy)\.)\w+\.\w+(?=\.)/.exec(name)?.[0];
  const otherwise = collection
    ? `is ${collection} installed? fettle-galaxy collection install ${collection}`
    : 'check its spelling, or put it in library/';
  return new FettleError(
    { code: 'unknown-module', summary: `there is no module named "${name}"`, span, hint: guess ?? otherwise },
    ExitCode.parseError,
  );
}

export async function loadCallee(
  plugins: PluginRegistry,
  name: string,
  { lineage, invocation }: Task,
): Promise<Callee> {
  const action = await plugins.find('action', name, lineage.collections);
  if (action) return { name, action, expressions: action.expressions ?? [] };
  const module = await plugins.find('module', name, lineage.collections);
  if (module) return { name, module, expressions: [] };
  throw unknownModule(plugins, name, invocation.span);
}
