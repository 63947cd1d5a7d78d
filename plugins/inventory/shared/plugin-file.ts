import { coreName, type Options, positionsOf, setPositions } from 'fettle/internal';
import { type Controller, type Dict, isDict } from 'fettle/plugin';
import { isYaml } from './source.ts';

/** The options in a plugin's YAML file. Ansible passes over keys that it does not know, so they only warn. */
export function readPluginOptions<Args>(source: string, options: Options<Args>, controller: Controller): Args {
  const written = readPluginFile(source, controller);
  const owner = `the ${pluginName(source, controller)} plugin`;
  const positions = positionsOf(written);
  const known = new Map([...written].filter(([key]) => Object.hasOwn(options.specs, String(key))));
  if (positions) setPositions(known, positions);
  for (const problem of options.checkNames(written, owner)) controller.report({ ...problem, severity: 'warning' });
  return options.parse(known, { owner });
}

/** Empty for a source that is not a YAML dict. */
function readPluginFile(source: string, controller: Controller): Dict {
  const data = isYaml(source, ['.yml', '.yaml', '.config'], controller) ? controller.files.readData(source) : null;
  return isDict(data) ? data : new Map();
}

/** The plugin that a source names in its `plugin` key, or else an empty string. */
export function pluginName(source: string, controller: Controller): string {
  const name = readPluginFile(source, controller).get('plugin');
  return typeof name === 'string' ? coreName(name) : '';
}

export const configures = (name: string) => (source: string, controller: Controller) =>
  pluginName(source, controller) === name;
