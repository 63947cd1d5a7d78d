import { didYouMean } from 'fettle/internal';
import { int, type Value, valueError } from 'fettle/plugin';
import { Ip, type IpVersion, isGlobal, isLoopback, isMulticast } from './ip.ts';

/** An input of the ipaddr filters. */
export interface Subject {
  readonly ip: Ip;
  /** As it was written, or with its prefix if it was a number. */
  readonly text: string;
  readonly hasPrefix: boolean;
}

type Query = (ip: Ip, subject: Subject) => Value;

/** A number, alone or before a prefix, is IPv4 if it can be. */
export function readSubject(text: string, version?: IpVersion): Subject | undefined {
  const [, digits, prefix] = /^(\d+)(?:\/(\d+))?$/.exec(text) ?? [];
  const numbered = (each: IpVersion) =>
    Ip.of(each, BigInt(digits ?? 0), prefix === undefined ? undefined : Number(prefix));
  const ip = digits === undefined ? Ip.parse(text) : (numbered(version ?? 4) ?? numbered(6));
  if (!ip || (version && ip.version !== version)) return undefined;
  return { ip, text: digits === undefined ? text : ip.cidr, hasPrefix: text.includes('/') };
}

const tidy: Query = (ip, { hasPrefix }) => (hasPrefix ? ip.cidr : ip.address);
const keepIf =
  (accepts: (ip: Ip) => boolean): Query =>
  (ip, { text }) =>
    accepts(ip) ? text : null;
const isHost = (ip: Ip) => !ip.isNetwork || ip.size === 2n;
const isAllMulticast = (ip: Ip) => isMulticast(ip) && ip.prefix >= (ip.version === 4 ? 4 : 8);
const isUsable = (ip: Ip, value: bigint) => ip.usable[0] <= value && value <= ip.usable[1];

/** The address so many places on, if a host can have it. */
export function usableAt(ip: Ip, offset: bigint): string | null {
  return ip.size > 1n && isUsable(ip, ip.value + offset) ? ip.format(ip.value + offset) : null;
}

const ofNetwork =
  (answer: (ip: Ip) => Value): Query =>
  (ip, { hasPrefix }) => {
    if (!hasPrefix) throw valueError('the address needs a prefix, as in 192.0.2.0/24');
    return ip.size > 1n ? answer(ip) : null;
  };

/** The address at an index of the network, counted from its end if negative. */
export function addressAt(ip: Ip, index: bigint): string | false {
  const offset = index < 0n ? ip.size + index : index;
  return offset >= 0n && offset < ip.size && ip.format(ip.first + offset);
}

function peer(ip: Ip): string {
  if (ip.size === 2n) return ip.format(ip.value ^ 1n);
  if (ip.size === 4n && isUsable(ip, ip.value)) return ip.format(ip.value ^ 3n);
  throw valueError('only a host of a point-to-point network has a peer');
}

function reverseName(ip: Ip): string {
  const labels = ip.version === 4 ? ip.address.split('.') : [...ip.hex];
  return `${labels.reverse().join('.')}.${ip.version === 4 ? 'in-addr' : 'ip6'}.arpa.`;
}

const sixToFour: Query = (ip, { text }) => {
  if (ip.version === 6) return ip.isIn('2002::/16') && text;
  return !ip.isNetwork && !isMulticast(ip) && `2002:${ip.hex.slice(0, 4)}:${ip.hex.slice(4)}::1/48`;
};

const address: Query = (ip) => (isHost(ip) || ip.version === 6 ? ip.address : null);
const hostWithPrefix: Query = (ip) => isUsable(ip, ip.value) && ip.cidr;
const network: Query = (ip) => ip.format(ip.first);
const hostmask: Query = (ip) => ip.format(ip.hostmask);

const QUERIES = new Map<string, Query>(
  Object.entries<Query>({
    '': tidy,
    '6to4': sixToFour,
    address,
    'address/prefix': hostWithPrefix,
    bool: () => true,
    broadcast: (ip) => (ip.size > 2n ? ip.format(ip.last) : null),
    cidr: (ip) => ip.cidr,
    first_usable: ofNetwork((ip) => ip.format(ip.usable[0])),
    gateway: hostWithPrefix,
    gw: hostWithPrefix,
    host: (ip) => (isHost(ip) ? ip.cidr : null),
    'host/prefix': hostWithPrefix,
    hostmask,
    hostnet: hostWithPrefix,
    int: (ip, { hasPrefix }) => (hasPrefix ? `${ip.value}/${ip.prefix}` : int(ip.value)),
    ip: address,
    'ip/prefix': (ip) => (ip.size > 1n && isHost(ip) ? ip.cidr : null),
    ip_netmask: (ip) => (ip.size > 1n && isHost(ip) ? `${ip.address} ${ip.format(ip.netmask)}` : null),
    ipv4: (ip, { text }) =>
      ip.version === 4
        ? text
        : ip.isIn('::ffff:0:0/96', '::/96') &&
          ip.prefix >= 96 &&
          new Ip(4, ip.value & 0xffffffffn, ip.prefix - 96).cidr,
    ipv6: (ip, { text }) => (ip.version === 6 ? text : new Ip(6, (0xffffn << 32n) | ip.value, ip.prefix + 96).cidr),
    last_usable: ofNetwork((ip) => ip.format(ip.usable[1])),
    'link-local': keepIf((ip) => ip.isIn('169.254.0.0/16', 'fe80::/10')),
    lo: keepIf(isLoopback),
    loopback: keepIf(isLoopback),
    multicast: keepIf(isAllMulticast),
    net: (ip) => (ip.isNetwork ? ip.subnet : null),
    netmask: (ip) => ip.format(ip.netmask),
    network,
    network_id: network,
    'network/prefix': (ip) => ip.subnet,
    network_netmask: (ip) => `${ip.format(ip.first)} ${ip.format(ip.netmask)}`,
    network_wildcard: (ip) => `${ip.format(ip.first)} ${ip.format(ip.hostmask)}`,
    next_usable: ofNetwork((ip) => usableAt(ip, 1n)),
    peer,
    prefix: (ip) => ip.prefix,
    previous_usable: ofNetwork((ip) => usableAt(ip, -1n)),
    private: keepIf((ip) => !isGlobal(ip)),
    // netaddr takes an address that looks like a mask, such as 63.255.255.255, for one.
    public: keepIf((ip) => isGlobal(ip) && !isMulticast(ip) && !Ip.parse(`${ip.address}/${ip.address}`)),
    range_usable: ofNetwork((ip) => ip.usable.map((value) => ip.format(value)).join('-')),
    revdns: reverseName,
    router: hostWithPrefix,
    size: (ip) => int(ip.size),
    size_usable: (ip) => (ip.size === 1n ? 0 : int(ip.usable[1] - ip.usable[0] + 1n)),
    subnet: (ip) => ip.subnet,
    type: (ip) => (ip.isNetwork ? 'network' : 'address'),
    unicast: keepIf((ip) => !isAllMulticast(ip)),
    version: (ip) => ip.version,
    wildcard: hostmask,
    wrap: (ip, subject) =>
      ip.version === 4 ? tidy(ip, subject) : `[${ip.address}]${subject.hasPrefix ? `/${ip.prefix}` : ''}`,
  }),
);

/** `query` is a name, an index into the network, or a network that the subject must lie in. */
export function answerQuery(subject: Subject, query: string): Value {
  const { ip } = subject;
  const named = QUERIES.get(query);
  if (named) return named(ip, subject);
  if (/^-?\d+$/.test(query)) {
    const found = ip.size > 1n && addressAt(ip, BigInt(query));
    return ip.size === 1n ? tidy(ip, subject) : found && `${found}/${ip.prefix}`;
  }
  const range = Ip.parse(query);
  if (range) return range.contains(ip) ? subject.text : null;
  throw valueError(`there is no query '${query}'`, didYouMean(query, QUERIES.keys()));
}
