import { extname } from 'node:path';
import { FettleError } from '../diagnostics/diagnostic.ts';
import { JAVASCRIPT, type PluginFile } from '../loader/plugin-files.ts';
import { chunksOf } from '../machine/file-system.ts';
import type { PluginKind } from '../plugin/kinds.ts';
import type { Project } from './project.ts';

type LoadHosted = (project: Project, file: PluginFile) => Promise<unknown>;

/** The kinds whose Python plugins run on the user's ansible-core. */
const HOSTED: { readonly [Kind in PluginKind]?: () => Promise<LoadHosted> } = {
  action: async () => (await import('../foreign/hosted/action/action.ts')).loadPythonAction,
  become: async () => (await import('../foreign/hosted/become.ts')).loadPythonBecome,
  cache: async () => (await import('../foreign/hosted/cache.ts')).loadPythonCache,
  callback: async () => (await import('../foreign/hosted/callback/callback.ts')).loadPythonCallback,
  connection: async () => (await import('../foreign/hosted/connection.ts')).loadPythonConnection,
  inventory: async () => (await import('../foreign/hosted/inventory.ts')).loadPythonInventory,
  shell: async () => (await import('../foreign/hosted/shell.ts')).loadPythonShell,
  terminal: async () => (await import('../foreign/hosted/devices/terminal.ts')).loadPythonTerminal,
  vars: async () => (await import('../foreign/hosted/vars.ts')).loadPythonVars,
};

/** Loads a user's plugin by its language. */
export async function loadPluginFile(
  project: Project,
  kind: PluginKind,
  file: PluginFile,
): Promise<ReadonlyMap<string, unknown>> {
  if (isFettlePlugin(kind, file))
    return (await import('./javascript-plugin.ts')).loadJavaScript(kind, file, project.settings);
  if (kind === 'module') {
    const { loadModuleVersions } = await import('../foreign/windows/versions.ts');
    const module = await loadModuleVersions(project, file, async (...task) =>
      (await import('../foreign/hosted/devices/socket.ts')).withDeviceSocket(project, ...task),
    );
    return new Map([[file.name, module]]);
  }
  if (kind === 'filter' || kind === 'test' || kind === 'lookup') {
    return (await import('../foreign/template-plugins.ts')).loadPythonPlugins(project, kind, file);
  }
  const load = await HOSTED[kind]?.();
  if (!load) throw unsupportedPlugin(kind, file);
  return new Map([[file.name, await load(project, file)]]);
}

/** A module that starts with #! is a program for the host, even when it is JavaScript. */
export function isFettlePlugin(kind: PluginKind, { path }: PluginFile): boolean {
  if (!JAVASCRIPT.includes(extname(path))) return false;
  if (kind !== 'module') return true;
  const [start = ''] = chunksOf(path, 2);
  return start.toString() !== '#!';
}

export function unsupportedPlugin(kind: PluginKind, { path }: PluginFile): FettleError {
  return new FettleError({
    code: 'python-plugin',
    summary: `fettle cannot run the Python ${kind} plugin ${path}`,
    hint: 'port it to TypeScript (docs/plugins.md): a .ts file of the same name beside it takes its place',
  });
}
