import {
  type Dict,
  defineInventory,
  Float,
  type InventoryContext,
  int,
  isDict,
  isList,
  loadYaml,
  type SourceFile,
  sourceLines,
  str,
  type Value,
} from 'fettle/plugin';
import { parse, TomlError } from 'smol-toml';
import { addHosts } from './shared/add-hosts.ts';
import { isToml, malformed } from './shared/source.ts';
import { withTemplates } from './shared/trust.ts';

export default defineInventory({
  doc: 'Reads hosts and groups from a TOML file.',
  accepts: isToml,
  load(source, context) {
    const groups = withTemplates(parseToml(context.controller.files.readSource(source)));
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

function parseToml(file: SourceFile): Value {
  try {
    return fromToml(parse(file.text.replace(/^\ufeff/, ''), { integersAsBigInt: true }));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the library's message quotes the file, which may be a vault.
    throw malformed(error.message.split('\n', 1)[0] ?? '', [...sourceLines(file)][error.line - 1]?.span);
  }
}

function fromToml(value: unknown): Value {
  if (typeof value === 'bigint') return int(value);
  if (typeof value === 'number') return new Float(value);
  if (typeof value === 'string' || typeof value === 'boolean') return value;
  if (value instanceof Date) return timestamp(value.toISOString().replace('.000', ''));
  if (Array.isArray(value)) return value.map(fromToml);
  return new Map(Object.entries(value ?? {}).map(([key, item]) => [key, fromToml(item)]));
}

/** YAML writes dates as TOML does. It has no time of day, so that stays text. */
const timestamp = (text: string): Value => (/^\d{4}-/.test(text) ? loadYaml({ path: 'a date', text }) : text);
