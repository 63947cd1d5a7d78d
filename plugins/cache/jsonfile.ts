import { defineCache, dumpJson, parseJson } from 'fettle/plugin';
import { openFolderCache } from './shared/folder.ts';

export default defineCache({
  doc: 'Keeps facts in a JSON file for each host.',
  open: (controller) => openFolderCache(controller, { parse: (text) => parseJson(text), write: dumpJson }),
});
