import type { PluginRegistry } from '../loader/registry.ts';

/** A connection decides, unless it gives only byte streams: then the shell does. An unknown one is reported when it is used. */
export async function sessionKindOf(plugins: PluginRegistry, connection: string, shellType?: string): Promise<string> {
  const plugin = await plugins.find('connection', connection);
  if (plugin?.sessionKind && plugin.sessionKind !== 'posix') return plugin.sessionKind;
  const name = shellType || (plugin && 'defaultShell' in plugin && plugin.defaultShell);
  const shell = name ? await plugins.find('shell', name) : undefined;
  return (shell && 'sessionKind' in shell && shell.sessionKind) || 'posix';
}
