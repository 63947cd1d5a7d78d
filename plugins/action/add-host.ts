import { splitPort } from 'fettle/internal';
import { type Dict, defineAction, isList, ModuleFailure, str, type Value } from 'fettle/plugin';

const NAME_KEYS = ['name', 'hostname', 'host'];
const GROUP_KEYS = ['groups', 'groupname', 'group'];

const firstOf = (args: Dict, keys: readonly string[]) => keys.map((key) => args.get(key)).find((value) => value);

export default defineAction({
  doc: 'Adds a host (`name`) to the inventory and to `groups` for the rest of the run. Other arguments become its variables.',
  setsArguments: true,
  oncePerBatch: true,
  run(args, { inventory }) {
    const address = firstOf(args, NAME_KEYS);
    if (!address) throw new ModuleFailure('add_host needs a "name"');
    const { host: name, port } = splitPort(str(address));
    const groups = [...new Set(groupNames(firstOf(args, GROUP_KEYS) ?? []))];
    const variables = new Map(
      [...args].filter(([key]) => !['name', 'hostname', 'groups', 'groupname'].includes(str(key))),
    );
    if (port) variables.set('ansible_ssh_port', port);
    const changed = inventory.addHost(name, groups, variables);
    return { changed, add_host: { host_name: name, groups, host_vars: variables } };
  },
});

function groupNames(given: Value): string[] {
  const names = isList(given) ? given.map(str) : str(given).split(',');
  return names.map((name) => name.trim()).filter(Boolean);
}
