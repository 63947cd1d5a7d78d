import { type Controller, type Dict, isDict } from 'fettle/plugin';
import { isYaml } from './source.ts';

/** A YAML file that configures an inventory plugin; empty for any other source. */
export function readPluginFile(source: string, controller: Controller): Dict {
  const data = isYaml(source, ['.yml', '.yaml', '.config'], controller) ? controller.files.readData(source) : null;
  return isDict(data) ? data : new Map();
}

/** The plugin that a source names in its `plugin` key, or else an empty string. */
export function pluginName(source: string, controller: Controller): string {
  const name = readPluginFile(source, controller).get('plugin');
  return typeof name === 'string' ? name.replace(/^ansible\.(builtin|legacy)\./, '') : '';
}

export const configures = (name: string) => (source: string, controller: Controller) =>
  pluginName(source, controller) === name;
