import { defineTest, expectList, str, type Value } from 'fettle/plugin';
import { Ip, isGlobal, isLoopback, isMulticast } from '../../filter/shared/ip.ts';

const MAC = /^(?:[\da-f]{2}(?:[:-][\da-f]{2}){5}|[\da-f]{4}(?:\.[\da-f]{4}){2}|[\da-f]{12})$/i;
/** Addresses that carriers share are neither private nor public. */
const SHARED = '100.64.0.0/10';

/** As Python's ipaddress reads one: a network may have no host bits, and an IPv6 address may name its zone. */
function readNetwork(value: Value): Ip | undefined {
  const ip = Ip.parse(str(value).replace(/(?<=:.*)%[^%/]+/, ''));
  return ip?.value === ip?.first ? ip : undefined;
}

const readAddress = (value: Value) => (str(value).includes('/') ? undefined : readNetwork(value));
const lies = (inner: Ip | undefined, outer: Ip | undefined) => inner !== undefined && outer?.contains(inner) === true;
const bitsOf = (ip: Ip) => (ip.version === 4 ? ip.value.toString(2).padStart(32, '0') : '');

const networkTest = (what: string, holds: (ip: Ip) => boolean) =>
  defineTest({ doc: `Whether the text is ${what}.`, input: readNetwork, run: (ip) => ip !== undefined && holds(ip) });
const addressTest = (what: string, holds: (ip: Ip) => boolean) =>
  defineTest({ doc: `Whether the text is ${what}.`, input: readAddress, run: (ip) => ip !== undefined && holds(ip) });

const membershipTest = (doc: string, holds: (count: number) => boolean) =>
  defineTest({
    doc,
    input: readNetwork,
    parameters: { networks: expectList },
    run: (ip, { networks }) => holds(networks.filter((network) => lies(ip, readNetwork(network))).length),
  });

export default {
  ip: networkTest('an IP address or network', () => true),
  ipv4: networkTest('an IPv4 address or network', (ip) => ip.version === 4),
  ipv6: networkTest('an IPv6 address or network', (ip) => ip.version === 6),
  ip_address: addressTest('an IP address', () => true),
  ipv4_address: addressTest('an IPv4 address', (ip) => ip.version === 4),
  ipv6_address: addressTest('an IPv6 address', (ip) => ip.version === 6),
  ipv4_netmask: addressTest('an IPv4 netmask', (ip) => /^(?=.)1*0*$/.test(bitsOf(ip))),
  ipv4_hostmask: addressTest('an IPv4 hostmask', (ip) => /^0+1+$/.test(bitsOf(ip))),
  ipv6_ipv4_mapped: addressTest('an IPv4 address mapped into IPv6', (ip) => ip.isIn('::ffff:0:0/96')),
  ipv6_sixtofour: addressTest('a 6to4 address', (ip) => ip.isIn('2002::/16')),
  ipv6_teredo: addressTest('a Teredo address', (ip) => ip.isIn('2001::/32')),
  loopback: addressTest('a loopback address', isLoopback),
  multicast: addressTest('a multicast address', isMulticast),
  private: addressTest('a private address', (ip) => !isGlobal(ip) && !ip.isIn(SHARED)),
  public: addressTest('a public address', isGlobal),
  unspecified: addressTest('0.0.0.0 or ::', (ip) => ip.value === 0n),
  mac: defineTest({ doc: 'Whether the text is a MAC address.', input: str, run: (text) => MAC.test(text) }),
  in_any_network: membershipTest('Whether an address lies in any of the networks.', (count) => count > 0),
  in_one_network: membershipTest('Whether an address lies in exactly one of the networks.', (count) => count === 1),

  in_network: defineTest({
    doc: 'Whether an address lies in a network.',
    input: readNetwork,
    parameters: { network: readNetwork },
    run: (ip, { network }) => lies(ip, network),
  }),

  subnet_of: defineTest({
    doc: 'Whether a network lies in another.',
    input: readNetwork,
    parameters: { network_b: readNetwork },
    run: (ip, { network_b }) => lies(ip, network_b),
  }),

  supernet_of: defineTest({
    doc: 'Whether a network holds another.',
    input: readNetwork,
    parameters: { network_b: readNetwork },
    run: (ip, { network_b }) => lies(network_b, ip),
  }),
};
