import { expandRanges, type Group, type Inventory, splitPort } from 'fettle/internal';
import type { Dict } from 'fettle/plugin';

/** Adds the hosts that an entry such as `web[1:3]:2222` stands for. */
export function addHosts(inventory: Inventory, entry: string, group: Group, variables?: Dict): void {
  const { host, port } = splitPort(entry);
  for (const name of expandRanges(host)) {
    const added = inventory.addHost(name, group, port);
    if (variables) inventory.setVariables(added, variables);
  }
}
