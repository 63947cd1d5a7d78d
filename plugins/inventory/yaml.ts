import { type Group, pointingAt, positionsOf, typeName } from 'fettle/internal';
import { type Dict, defineInventory, type InventoryContext, isDict, str, type Value } from 'fettle/plugin';
import { addHosts } from './shared/add-hosts.ts';
import { isYaml, malformed } from './shared/source.ts';

export default defineInventory({
  doc: 'Reads hosts and groups from a YAML or JSON file.',
  accepts(source, controller) {
    const { inventoryYamlExtensions, yamlValidExtensions } = controller.settings;
    return isYaml(source, ['', ...(inventoryYamlExtensions ?? yamlValidExtensions)], controller);
  },
  load(source, context) {
    const { files } = context.controller;
    const data = files.readData(source) ?? new Map();
    const start = { file: files.readSource(source), start: 0 };
    if (!isDict(data)) throw malformed(`an inventory must be a dict of groups, not a ${typeName(data)}`, start);
    if (typeof data.get('plugin') === 'string') {
      const hint = 'its name must end in .yml, and enable_plugins must include "auto"';
      throw malformed('this file configures an inventory plugin', start, hint);
    }
    for (const name of data.keys()) readGroup(data, name, context);
  },
});

function readGroup(groups: Dict, name: Value, context: InventoryContext): Group | undefined {
  const { inventory, controller } = context;
  const skip = (summary: string, within: Dict, key: Value) =>
    controller.report({ severity: 'warning', code: 'inventory-key', summary, span: positionsOf(within)?.keySpan(key) });
  const body = groups.get(name) ?? new Map<Value, Value>();
  if (!isDict(body)) return void skip(`skipping ${str(name)}, because a group must be a dict`, groups, name);
  const group = pointingAt(positionsOf(groups)?.keySpan(name), () => inventory.addGroup(str(name)));
  for (const key of body.keys()) {
    if (key === 'vars') inventory.setVariables(group, section(body, key));
    else if (key === 'hosts') readHosts(section(body, key), group, context);
    else if (key === 'children') readChildren(section(body, key), group, context);
    else skip(`skipping "${str(key)}": a group holds only hosts, vars and children`, body, key);
  }
  return group;
}

/** A lone name stands for a dict with that one key. */
function section(body: Dict, key: string): Dict {
  const value = body.get(key) ?? new Map();
  if (isDict(value)) return value;
  if (typeof value === 'string' && !/\s/.test(value)) return new Map([[value, null]]);
  const hint = 'write each entry as "name:" or "name: value", with an ordinary space and no dash';
  throw malformed(`${key} must be a dict, not a ${typeName(value)}`, positionsOf(body)?.valueSpan(key), hint);
}

function readHosts(hosts: Dict, group: Group, { inventory }: InventoryContext): void {
  const positions = positionsOf(hosts);
  for (const [entry, variables] of hosts) {
    if (variables && !isDict(variables)) {
      const summary = `the variables of ${str(entry)} must be a dict, not a ${typeName(variables)}`;
      throw malformed(summary, positions?.valueSpan(entry));
    }
    pointingAt(positions?.keySpan(entry), () =>
      addHosts(inventory, str(entry), group, isDict(variables) ? variables : undefined),
    );
  }
}

function readChildren(children: Dict, parent: Group, context: InventoryContext): void {
  for (const name of children.keys()) {
    const child = readGroup(children, name, context);
    if (child) pointingAt(positionsOf(children)?.keySpan(name), () => context.inventory.addChild(parent, child));
  }
}
