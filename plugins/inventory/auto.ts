import { defineInventory } from 'fettle/plugin';
import { pluginName } from './shared/plugin-file.ts';

export default defineInventory({
  doc: 'Hands a YAML file to the inventory plugin that its `plugin` key names.',
  accepts: (source, controller) => !['', 'auto'].includes(pluginName(source, controller)),
  async load(source, context) {
    const plugin = await context.plugin(pluginName(source, context.controller));
    await plugin.load(source, context);
  },
});
