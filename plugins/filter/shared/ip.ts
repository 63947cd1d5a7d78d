import { isIPv4, isIPv6 } from 'node:net';

export type IpVersion = 4 | 6;

const widthOf = (version: IpVersion) => (version === 4 ? 32 : 128);
const lowBits = (count: number) => (1n << BigInt(count)) - 1n;

/** An address with the length of its network's prefix. A lone address has the longest. */
export class Ip {
  readonly width: number;

  constructor(
    readonly version: IpVersion,
    readonly value: bigint,
    readonly prefix = widthOf(version),
  ) {
    this.width = widthOf(version);
  }

  /** Reads `address`, `address/length` or `address/mask`. */
  static parse(text: string): Ip | undefined {
    const [addressText = '', mask, ...extra] = text.split('/');
    const address = parseAddress(addressText);
    if (!address || extra.length > 0) return undefined;
    if (mask === undefined) return address;
    const prefix = /^\d+$/.test(mask) ? Number(mask) : prefixOfMask(mask, address.version);
    return prefix !== undefined && prefix <= address.width ? address.withPrefix(prefix) : undefined;
  }

  /** The address with this number, if there is one. */
  static of(version: IpVersion, value: bigint, prefix = widthOf(version)): Ip | undefined {
    const fits = value >= 0n && value <= lowBits(widthOf(version)) && prefix >= 0 && prefix <= widthOf(version);
    return fits ? new Ip(version, value, prefix) : undefined;
  }

  get hostmask(): bigint {
    return lowBits(this.width - this.prefix);
  }

  get netmask(): bigint {
    return lowBits(this.width) ^ this.hostmask;
  }

  get size(): bigint {
    return this.hostmask + 1n;
  }

  get first(): bigint {
    return this.value & this.netmask;
  }

  get last(): bigint {
    return this.value | this.hostmask;
  }

  /** The addresses that hosts can have: all but the first and last, unless there are only one or two. */
  get usable(): [first: bigint, last: bigint] {
    return this.size > 2n ? [this.first + 1n, this.last - 1n] : [this.first, this.last];
  }

  get isNetwork(): boolean {
    return this.size > 1n && this.value === this.first;
  }

  get address(): string {
    return this.format(this.value);
  }

  get cidr(): string {
    return `${this.address}/${this.prefix}`;
  }

  get subnet(): string {
    return `${this.format(this.first)}/${this.prefix}`;
  }

  /** Every hexadecimal digit of the address. */
  get hex(): string {
    return this.value.toString(16).padStart(this.width / 4, '0');
  }

  withPrefix(prefix: number): Ip {
    return new Ip(this.version, this.value, prefix);
  }

  contains(other: Ip): boolean {
    return this.version === other.version && this.first <= other.first && other.last <= this.last;
  }

  isIn(...networks: string[]): boolean {
    return networks.some((network) => Ip.parse(network)?.contains(new Ip(this.version, this.value)));
  }

  /** Another address of the same version, as text. */
  format(value: bigint): string {
    if (this.version === 4) return dotted(value);
    if (value >> 32n === 0xffffn) return `::ffff:${dotted(value)}`;
    if (value >> 32n === 0n && value > 0xffffn) return `::${dotted(value)}`;
    return shortestIpv6(new Ip(6, value).hex.replace(/.{4}(?!$)/g, '$&:'));
  }
}

const dotted = (value: bigint) => [24n, 16n, 8n, 0n].map((shift) => (value >> shift) & 255n).join('.');

/** The URL parser writes an address in RFC 5952's form, with no dotted part. */
const shortestIpv6 = (text: string) => new URL(`http://[${text}]`).hostname.slice(1, -1);

function parseAddress(text: string): Ip | undefined {
  const fold = (parts: bigint[], bits: bigint) => parts.reduce((sum, part) => (sum << bits) | part, 0n);
  if (isIPv4(text)) return new Ip(4, fold(text.split('.').map(BigInt), 8n));
  if (!isIPv6(text) || text.includes('%')) return undefined;
  const [head = [], tail = []] = shortestIpv6(text)
    .split('::')
    .map((half) => half.split(':').map((group) => BigInt(`0x0${group}`)));
  return new Ip(6, (fold(head, 16n) << BigInt(16 * (8 - head.length))) | fold(tail, 16n));
}

/** Takes a netmask or its inverse. */
function prefixOfMask(text: string, version: IpVersion): number | undefined {
  const mask = parseAddress(text);
  if (mask?.version !== version) return undefined;
  const bits = mask.value.toString(2).padStart(mask.width, '0');
  return /^(?:(1*)0*|(0*)1*)$/.exec(bits)?.slice(1).join('').length;
}

/** What IANA's special-purpose registries list as not reachable from the whole internet. */
const NOT_GLOBAL = [
  ...['0.0.0.0/8', '10.0.0.0/8', '100.64.0.0/10', '127.0.0.0/8', '169.254.0.0/16', '172.16.0.0/12', '192.0.0.0/24'],
  ...['192.0.2.0/24', '192.168.0.0/16', '198.18.0.0/15', '198.51.100.0/24', '203.0.113.0/24', '240.0.0.0/4'],
  ...['::/127', '::ffff:0:0/96', '64:ff9b:1::/48', '100::/64', '2001::/23', '2001:db8::/32', '2002::/16'],
  ...['fc00::/7', 'fe80::/10'],
];
const GLOBAL_EXCEPTIONS = [
  ...['192.0.0.9', '192.0.0.10', '2001:1::1', '2001:1::2', '2001:3::/32', '2001:4:112::/48', '2001:20::/28'],
  '2001:30::/28',
];

export const isGlobal = (ip: Ip): boolean => !ip.isIn(...NOT_GLOBAL) || ip.isIn(...GLOBAL_EXCEPTIONS);
export const isLoopback = (ip: Ip): boolean => ip.isIn('127.0.0.0/8', '::1');
export const isMulticast = (ip: Ip): boolean => ip.isIn('224.0.0.0/4', 'ff00::/8');
