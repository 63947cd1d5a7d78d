import { type Inventory, type InventoryHost, isProgram, mapConcurrently, readersOf, typeName } from 'fettle/internal';
import {
  bytesToText,
  type Controller,
  type Dict,
  defineInventory,
  isDict,
  isList,
  loadYaml,
  runProgram,
  str,
  type Value,
} from 'fettle/plugin';
import { malformed } from './shared/source.ts';

/** Each call may start an interpreter and query a service. */
const MOST_CALLS_AT_ONCE = 16;

export default defineInventory({
  doc: 'Asks a program for hosts and groups.',
  accepts: isProgram,
  async load(program, { controller, inventory }) {
    const listing = await ask(program, ['--list'], controller);
    const hosts = new Set<InventoryHost>();
    for (const [name, body] of listing) {
      if (name !== '_meta') for (const host of readGroup(str(name), body, inventory)) hosts.add(host);
    }
    const meta = listing.get('_meta');
    const hostvars = isDict(meta) && meta.has('hostvars') ? dictOf(meta.get('hostvars'), '_meta.hostvars') : undefined;
    const limit = Math.min(MOST_CALLS_AT_ONCE, readersOf(controller.settings));
    await mapConcurrently([...hosts], limit, async (host) => {
      const variables = hostvars ? hostvars.get(host.name) : await ask(program, ['--host', host.name], controller);
      inventory.setVariables(host, dictOf(variables, `the variables of ${host.name}`));
    });
  },
});

async function ask(program: string, args: string[], { settings, report }: Controller): Promise<Dict> {
  const { stdout, stderr } = await runProgram([program, ...args], { config: settings.config });
  if (settings.inventoryScriptStderr && stderr.trim()) {
    report({ severity: 'warning', code: 'inventory-stderr', summary: `${program} says: ${stderr.trim()}` });
  }
  const path = `the output of ${[program, ...args].join(' ')}`;
  const data = loadYaml({ path, text: bytesToText(stdout) }, { trusted: true });
  if (isDict(data) || (data === null && args[0] === '--host')) return data ?? new Map();
  throw malformed(
    `${args.join(' ')} must print a JSON object, not ${data === null ? 'nothing' : `a ${typeName(data)}`}`,
  );
}

/** Gives the group's hosts. */
function readGroup(name: string, written: Value, inventory: Inventory): InventoryHost[] {
  const group = inventory.addGroup(name);
  if (!isDict(written)) return namesIn(written, `the group ${name}`).map((host) => inventory.addHost(host, group));
  if (!['hosts', 'vars', 'children'].some((key) => written.has(key))) {
    // Ansible quirk: such a dict holds the variables of a group whose one host has the same name.
    inventory.setVariables(group, written);
    return [inventory.addHost(name, group)];
  }
  const hosts = namesIn(written.get('hosts'), `the hosts of ${name}`).map((host) => inventory.addHost(host, group));
  inventory.setVariables(group, dictOf(written.get('vars'), `the vars of ${name}`));
  for (const child of namesIn(written.get('children'), `the children of ${name}`)) {
    inventory.addChild(group, inventory.addGroup(child));
  }
  return hosts;
}

function namesIn(value: Value | undefined, what: string): string[] {
  if (value === undefined || isList(value)) return value?.map(str) ?? [];
  throw malformed(`${what} must be a list, not a ${typeName(value)}`);
}

function dictOf(value: Value | undefined, what: string): Dict {
  if (value === undefined || value === null || isDict(value)) return value ?? new Map();
  throw malformed(`${what} must be an object, not a ${typeName(value)}`);
}
