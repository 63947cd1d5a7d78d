import { expandRanges, splitPort } from 'fettle/internal';
import { defineInventory } from 'fettle/plugin';
import { isHostList } from './shared/source.ts';

function hostList(doc: string, expand: (name: string) => string[]) {
  return defineInventory({
    doc,
    accepts: isHostList,
    load(source, { inventory }) {
      const ungrouped = inventory.addGroup('ungrouped');
      const entries = source.split(',').map((entry) => entry.trim());
      for (const { host, port } of entries.filter(Boolean).map(splitPort)) {
        for (const name of expand(host)) inventory.addHost(name, ungrouped, port);
      }
    },
  });
}

export default {
  host_list: hostList('Takes hosts from a list with commas.', (name) => [name]),
  advanced_host_list: hostList('Takes hosts, and ranges of them, from a list with commas.', expandRanges),
};
