import { type Controller, defineInventory, isDict } from 'fettle/plugin';
import { isYaml } from './shared/source.ts';

/** Hands a YAML file to the inventory plugin that its `plugin` key names. */
export default defineInventory({
  accepts: (source, controller) => pluginName(source, controller) !== '',
  async load(source, context) {
    const plugin = await context.plugin(pluginName(source, context.controller));
    await plugin.load(source, context);
  },
});

function pluginName(source: string, controller: Controller): string {
  const data = isYaml(source, ['.yml', '.yaml'], controller) ? controller.files.readData(source) : null;
  const name = isDict(data) ? data.get('plugin') : undefined;
  return typeof name === 'string' && !/^(ansible\.\w+\.)?auto$/.test(name) ? name : '';
}
