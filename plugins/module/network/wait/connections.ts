import { ModuleFailure, type ReadOnlyHost, sh } from 'fettle/plugin';
import ipaddr from 'ipaddr.js';

/** Linux numbers them from 1, in this order. */
const STATES = ['ESTABLISHED', 'SYN_SENT', 'SYN_RECV', 'FIN_WAIT1', 'FIN_WAIT2', 'TIME_WAIT'];

export interface Watched {
  readonly port: number;
  /** The host's own addresses; all of them if one is 0.0.0.0 or ::. */
  readonly local: readonly string[];
  readonly excluded: readonly string[];
  readonly states: readonly string[];
}

export function checkStates(states: readonly string[]): void {
  const unknown = states.find((state) => !STATES.includes(state));
  if (unknown) {
    throw new ModuleFailure(`unknown active_connection_state (${unknown}) defined`, {}, `use ${STATES.join(', ')}`);
  }
}

/** The kernel's table has no zones, and the library refuses one such as `%br-lan`. */
const withoutZone = (address: string) => address.replace(/%.*/, '');
const canonical = (address: string) => ipaddr.process(withoutZone(address)).toString();

/** The addresses of a name, as the host sees them. */
export async function addressesOf(host: ReadOnlyHost, name: string): Promise<string[]> {
  if (ipaddr.isValid(withoutZone(name))) return [canonical(name)];
  const found = await host.query(sh`getent ahosts ${name}`, { missingRc: 2 });
  if (found === null) throw new ModuleFailure(`the host cannot resolve ${name}`);
  return (found.match(/^\S+/gm) ?? []).map(canonical);
}

export function readConnections(host: ReadOnlyHost): Promise<string> {
  return host.query(sh`[ -r /proc/net/tcp ] || { echo 'state: drained needs /proc/net/tcp' >&2; exit 1; }
    cat /proc/net/tcp; cat /proc/net/tcp6 2>/dev/null; exit 0`);
}

export function countConnections(table: string, { port, local, excluded, states }: Watched): number {
  const rows = table.matchAll(/^ *\d+: (\w+):(\w+) (\w+):\w+ (\w+) /gm);
  const isAnywhere = local.includes('0.0.0.0') || local.includes('::');
  return [...rows].filter(
    ([, own = '', ownPort = '', peer = '', state = '']) =>
      Number.parseInt(ownPort, 16) === port &&
      states.includes(STATES[Number.parseInt(state, 16) - 1] ?? '') &&
      (isAnywhere || local.includes(addressOf(own))) &&
      !excluded.includes(addressOf(peer)),
  ).length;
}

/** The table prints an address as little-endian words of 32 bits. */
function addressOf(hex: string): string {
  const address = ipaddr.fromByteArray([...Buffer.from(hex, 'hex').swap32()]);
  return canonical(address.toString());
}
