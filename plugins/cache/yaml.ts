import { defineCache, dumpYaml, loadYaml } from 'fettle/plugin';
import { openFolderCache } from './shared/folder.ts';

export default defineCache({
  doc: 'Keeps facts in a YAML file for each host.',
  open(controller) {
    return openFolderCache(controller, { parse: (text, path) => loadYaml({ path, text }), write: dumpYaml });
  },
});
