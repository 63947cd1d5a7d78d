import type { Dict } from '../values/value.ts';
import { converge } from './converge.ts';
import type { ModulePlugin, ModuleResult, TaskContext } from './module.ts';
import { expandPath } from './options/expand-path.ts';
import type { Options } from './options/options.ts';

/** Runs a module on a task's rendered arguments. `name` is for messages. */
export async function runModule(
  module: ModulePlugin,
  args: Dict,
  context: TaskContext,
  name = 'this module',
): Promise<ModuleResult | Dict> {
  const parsed = await parseForHost(module.options, args, context, name);
  if (!('run' in module)) return converge(module, parsed, context);
  if (context.check && !module.supportsCheck) return { changed: false, skipped: true, msg: whySkipped(name) };
  return module.run(parsed, context);
}

/** Ansible skips two of the modules on the controller, and in other words. */
function whySkipped(name: string): string {
  const short = name.replace(/^ansible\.(builtin|legacy)\./, '');
  if (short === 'fetch') return 'check mode not (yet) supported for this module';
  if (short === 'uri') return `This action (${name}) does not support check mode.`;
  return `remote module (${name}) does not support check mode`;
}

/** Parsing is synchronous, so the few arguments with paths to expand are parsed again once the host has answered. */
async function parseForHost<Args>(options: Options<Args>, args: Dict, context: TaskContext, owner: string) {
  const paths: string[] = [];
  const parsed = options.parse(args, {
    owner,
    secrets: context.controller.secrets,
    warn: (message) => context.warn(message),
    expandPath(path) {
      paths.push(path);
      return path;
    },
  });
  if (paths.length === 0) return parsed;
  const expanded = await Promise.all(paths.map((path) => expandPath(context.host, path)));
  return options.parse(args, { owner, expandPath: (path) => expanded[paths.indexOf(path)] ?? path });
}
