import type { PluginRegistry } from '../../loader/registry.ts';
import { readWhole } from '../../machine/file-system.ts';
import type { FreeForm } from '../../playbook/invocation.ts';

const TAKES_COMMAND_LINE = /^\s+supports_raw_params\s*=\s*True\b/m;

/** A Python action says so in its class. The text is searched, so that loading a playbook starts no Python. */
export function freeFormOf(
  plugins: PluginRegistry,
  name: string,
  collections: readonly string[],
): FreeForm | undefined {
  const { freeForm } = plugins.catalogued.traitsOf(name);
  const path = freeForm ? undefined : plugins.fileOf('action', name, collections)?.path;
  return path?.endsWith('.py') && TAKES_COMMAND_LINE.test(readWhole(path).toString()) ? 'command-line' : freeForm;
}
