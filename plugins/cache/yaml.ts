import { defineCache, loadYaml, loadYamlWriter } from 'fettle/plugin';
import { openFolderCache } from './shared/folder.ts';

export default defineCache({
  doc: 'Keeps facts in a YAML file for each host.',
  async open(controller) {
    const { dumpYaml } = await loadYamlWriter();
    return openFolderCache(controller, { parse: (text, path) => loadYaml({ path, text }), write: dumpYaml });
  },
});
