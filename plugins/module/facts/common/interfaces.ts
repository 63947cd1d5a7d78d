import type { Facts } from '../shared/collector.ts';

export type Ipv4 = { address: string; broadcast: string; netmask: string; network: string; prefix: string };
export type Ipv6 = { address: string; prefix: string; scope: string };

export function ipv4Facts(address: string, prefix: number, broadcast = ''): Ipv4 {
  const mask = [0, 8, 16, 24].map((bits) => 256 - 2 ** (8 - Math.min(8, Math.max(0, prefix - bits))));
  const network = address.split('.').map((octet, i) => Number(octet) & (mask[i] ?? 0));
  return { address, broadcast, netmask: mask.join('.'), network: network.join('.'), prefix: String(prefix) };
}

/** Each interface is a fact of its own, under a name that can be a variable's. */
export function interfaceFacts(interfaces: ReadonlyMap<string, Facts>): Facts {
  const named = Array.from(interfaces, ([name, facts]) => [name.replaceAll(':', '_'), facts] as const);
  return {
    ...Object.fromEntries(named.map(([name, facts]) => [name.replaceAll('-', '_'), facts])),
    interfaces: named.map(([name]) => name),
  };
}
