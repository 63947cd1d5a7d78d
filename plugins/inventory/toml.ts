import { type Dict, defineInventory, type InventoryContext, isDict, isList, str, type Value } from 'fettle/plugin';
import { addHosts } from './shared/add-hosts.ts';
import { readToml } from './shared/read-toml.ts';
import { isToml, malformed } from './shared/source.ts';
import { withTemplates } from './shared/trust.ts';

export default defineInventory({
  doc: 'Reads hosts and groups from a TOML file.',
  accepts: isToml,
  load(source, context) {
    const { files, secrets } = context.controller;
    const file = files.readSource(source);
    const groups = withTemplates(readToml(file));
    if (file.secret) secrets.addVariables(groups);
    for (const [name, body] of table(groups, 'the file')) readGroup(str(name), table(body, str(name)), context);
  },
});

function readGroup(name: string, body: Dict, { inventory, controller }: InventoryContext): void {
  const group = inventory.addGroup(name);
  for (const [key, value] of body) {
    if (key === 'vars') {
      inventory.setVariables(group, table(value, `${name}.vars`));
    } else if (key === 'hosts') {
      for (const [entry, variables] of table(value, `${name}.hosts`)) {
        addHosts(inventory, str(entry), group, table(variables, `the host ${str(entry)}`));
      }
    } else if (key === 'children') {
      if (!isList(value)) throw malformed(`${name}.children must be a list of names`);
      for (const child of value) inventory.addChild(group, inventory.addGroup(str(child)));
    } else {
      const summary = `skipping ${name}.${str(key)}: a group holds only hosts, vars and children`;
      controller.report({ severity: 'warning', code: 'inventory-key', summary });
    }
  }
}

function table(value: Value, what: string): Dict {
  if (isDict(value)) return value;
  throw malformed(`${what} must be a table`);
}
