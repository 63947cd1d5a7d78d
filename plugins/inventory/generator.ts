import type { Group, Inventory } from 'fettle/internal';
import { type Dict, defineInventory, defineOptions, equals, expectDict, expectList, str } from 'fettle/plugin';
import { configures, readPluginOptions } from './shared/plugin-file.ts';
import { malformed } from './shared/source.ts';

const MOST_HOSTS = 1_000_000;

const options = defineOptions({
  plugin: { type: 'str', required: true, doc: 'The name of this plugin.' },
  hosts: { type: 'dict', required: true, doc: 'The `name` of each host, and its `parents`, which may have `vars`.' },
  layers: { type: 'dict', required: true, doc: 'Variables, each with a list of values.' },
  use_extra_vars: { type: 'bool', doc: 'Templates see extra vars.' },
});

export default defineInventory({
  doc: "Makes a host for every combination of the layers' values.",
  options,
  accepts: configures('generator'),
  async load(source, { controller, inventory, templar, extraVars }) {
    const rules = readPluginOptions(source, options, controller);
    const extra = (rules.use_extra_vars ?? controller.settings.inventoryUseExtraVars) ? extraVars : [];
    for (const variables of combinations(rules.layers)) {
      const renderer = templar(new Map([...extra, ...variables]));
      const entry = expectDict((await renderer.settle(() => renderer.render(rules.hosts))) ?? null);
      const host = inventory.addHost(nameOf(entry));
      for (const parent of parentsOf(entry, inventory)) inventory.join(host, parent);
    }
  },
});

function combinations(layers: Dict): Dict[] {
  let found: Dict[] = [new Map()];
  for (const [name, layer] of layers) {
    const values = expectList(layer);
    if (found.length * values.length > MOST_HOSTS) throw malformed(`the layers make more than ${MOST_HOSTS} hosts`);
    found = found.flatMap((earlier) => values.map((value) => new Map(earlier).set(name, value)));
  }
  return found;
}

function parentsOf(entry: Dict, inventory: Inventory): Group[] {
  const parents = expectList(entry.get('parents') ?? []).map(expectDict);
  return parents.map((parent) => {
    const group = inventory.addGroup(nameOf(parent));
    const variables = expectDict(parent.get('vars') ?? new Map());
    if (!equals(group.variables.at(-1) ?? null, variables)) inventory.setVariables(group, variables);
    for (const above of parentsOf(parent, inventory)) inventory.addChild(above, group);
    return group;
  });
}

function nameOf(entry: Dict): string {
  const name = entry.get('name');
  if (name === undefined || name === null) throw malformed('the hosts, and each of their parents, need a name');
  return str(name);
}
