import { getOrAdd, Inventory, selectHosts, toList } from 'fettle/internal';
import { type Dict, defineLookup, expectDict, type LookupContext, str } from 'fettle/plugin';

/** Patterns need only what the `groups` variable holds, and that stays one object until the inventory changes. */
const inventories = new WeakMap<Dict, Inventory>();

function inventoryOf(groups: Dict, { controller }: LookupContext): Inventory {
  const inventory = new Inventory(
    [],
    { forceValidGroupNames: 'ignore', hostPatternMismatch: 'ignore' },
    controller.report,
  );
  for (const [name, hosts] of groups) {
    const group = inventory.addGroup(str(name));
    for (const host of toList(hosts)) inventory.addHost(str(host), group);
  }

  return inventory;
}

export default defineLookup({
  doc: 'The names of the hosts that match patterns.',
  readsAhead: true,
  run(terms, _, context) {
    const groups = expectDict(context.templar.view().get('groups') ?? new Map());
    const patterns = terms.flat().map(str);
    const inventory = getOrAdd(inventories, groups, () => inventoryOf(groups, context));
    return selectHosts(inventory, patterns).map(({ name }) => name);
  },
});
