import { checkItems, checkSize } from 'fettle/internal';
import {
  defineFilter,
  expectString,
  fromPlain,
  isTruthy,
  type List,
  optional,
  str,
  type Value,
  valueError,
  wrongType,
} from 'fettle/plugin';
import { Ip, type IpVersion } from '../shared/ip.ts';
import { addressAt, answerQuery, readSubject, usableAt } from '../shared/ip-queries.ts';
import { entryOf, oneOf } from '../shared/parameters.ts';
import { expectItems, itemsOf } from '../shared/sequences.ts';

const query = optional((value) => (value === null ? '' : str(value)), '');
const readIp = (value: Value) => readSubject(str(value))?.ip;

function expectIp(value: Value): Ip {
  const ip = readIp(value);
  if (ip) return ip;
  throw valueError(`'${str(value)}' is not an IP address or network`);
}

function wholeNumber(value: Value): bigint {
  if (!/^[-+]?\d+$/.test(str(value))) throw wrongType('an integer', value);
  return BigInt(str(value));
}

/** Of a list, it gives the answers that are not false. */
function ipaddr(value: Value, question: string, version?: IpVersion): Value {
  const items = itemsOf(value);
  if (items) return items.map((item) => (item === null ? false : ipaddr(item, question, version))).filter(isTruthy);
  if (typeof value === 'object') throw wrongType('an address, a number or a list', value);
  const subject = value ? readSubject(str(value), version) : undefined;
  return subject ? answerQuery(subject, question) : false;
}

function ipwrap(value: Value): Value {
  if (value === null) throw wrongType('an address or a list', value);
  const subject = typeof value === 'string' ? readSubject(value) : undefined;
  return itemsOf(value)?.map(ipwrap) ?? (subject ? answerQuery(subject, 'wrap') : value);
}

/** The place, counted from 1, of a subnet among those of its size in a larger one. */
function placeIn(ip: Ip, outer: Ip): string {
  if (!outer.contains(ip)) throw valueError(`${ip.subnet} is not in the subnet ${outer.subnet}`);
  return String((ip.first - outer.first) / ip.size + 1n);
}

function ipsubnet(ip: Ip, prefix: number, index: bigint | undefined): Value {
  if (prefix > ip.width) return false;
  if (ip.size === 1n) {
    // The subnets that hold the address, from the one with that prefix down to the smallest.
    const length = Number(index ?? 0n) + (index !== undefined && index < 0n ? ip.width : prefix);
    return length >= prefix && length <= ip.width && ip.withPrefix(length).subnet;
  }
  if (prefix < ip.prefix && index !== undefined) return index === 0n && `${ip.format(ip.first)}/${prefix}`;
  if (prefix < ip.prefix) throw valueError(`a /${prefix} subnet does not fit in ${ip.subnet}`);
  const { size } = ip.withPrefix(prefix);
  if (index === undefined) return String(ip.size / size);
  const start = addressAt(ip, index * size);
  return start && `${start}/${prefix}`;
}

/** The fewest subnets that cover exactly the same addresses. One that merges with nothing keeps its host bits. */
function mergeSubnets(ips: readonly Ip[]): List {
  const merged: Ip[] = [];
  for (let ip of ips.toSorted((a, b) => a.version - b.version || Number(a.first - b.first) || a.prefix - b.prefix)) {
    const outer = merged.at(-1);
    if (outer?.contains(ip)) {
      merged[merged.length - 1] = new Ip(outer.version, outer.first, outer.prefix);
      continue;
    }
    for (let last = merged.at(-1); last?.prefix === ip.prefix; last = merged.at(-1)) {
      const parent = ip.withPrefix(ip.prefix - 1);
      if (!parent.contains(last)) break;
      merged.pop();
      ip = new Ip(ip.version, parent.first, parent.prefix);
    }
    merged.push(ip);
  }
  return merged.map((ip) => ip.cidr);
}

function spanSubnets([first, ...others]: readonly Ip[]): Value {
  if (!first || others.length === 0) return first?.cidr ?? null;
  if (others.some(({ version }) => version !== first.version)) throw valueError('IPv4 and IPv6 cannot be mixed');
  let span = first;
  for (const ip of others) while (!span.contains(ip)) span = span.withPrefix(span.prefix - 1);
  return span.subnet;
}

const groupsOf = (ip: Ip) => ip.hex.replace(/.{4}(?!$)/g, '$&:');
const IPV6_FORMS = {
  compress: (ip: Ip) => ip.address,
  expand: groupsOf,
  x509: (ip: Ip) => groupsOf(ip).replace(/\b0{1,3}/g, ''),
};

const versionFilter = (version: IpVersion) =>
  defineFilter({
    doc: `ipaddr for IPv${version} alone.`,
    parameters: { query },
    run: (value, args) => ipaddr(checkSize(value), args.query, version),
  });

const usableFilter = (direction: bigint) =>
  defineFilter({
    doc: `The host address so many places ${direction > 0n ? 'on' : 'back'} in the network; none past its end.`,
    input: readIp,
    parameters: { offset: wholeNumber },
    run: (ip, { offset }) => ip !== undefined && usableAt(ip, direction * offset),
  });

const containmentFilter = (doc: string, holds: (outer: Ip, inner: Ip) => boolean) =>
  defineFilter({
    doc,
    input: readIp,
    parameters: { test: readIp },
    run: (outer, { test }) => outer !== undefined && test !== undefined && outer.contains(test) && holds(outer, test),
  });

export default {
  ipaddr: defineFilter({
    doc: 'Checks an IP address or network, or a list of them, and answers a query such as network or prefix.',
    parameters: { query, version: optional(entryOf({ 4: 4, 6: 6 } as const)), alias: optional(str) },
    run: (value, args) => ipaddr(checkSize(value), args.query, args.version),
  }),
  ipv4: versionFilter(4),
  ipv6: versionFilter(6),
  next_nth_usable: usableFilter(1n),
  previous_nth_usable: usableFilter(-1n),
  network_in_network: containmentFilter('Whether a network holds another.', () => true),
  network_in_usable: containmentFilter(
    "Whether a network's host addresses hold another network.",
    ({ usable: [first, last] }, inner) => first <= inner.first && inner.last <= last,
  ),

  // Ansible takes a query here too, and does nothing with it.
  ipwrap: defineFilter({
    doc: 'Puts IPv6 addresses in brackets.',
    input: checkSize<Value>,
    parameters: { query },
    run: ipwrap,
  }),

  ipmath: defineFilter({
    doc: 'The address so many places from another.',
    input: expectIp,
    parameters: { amount: wholeNumber },
    run(ip, { amount }) {
      const result = Ip.of(ip.version, ip.value + amount);
      if (!result) throw valueError('the result is not an IP address');
      return result.address;
    },
  }),

  ipsubnet: defineFilter({
    doc: 'Counts or picks the subnets of a network, or finds the subnet of an address.',
    input: readIp,
    parameters: { query, index: optional(wholeNumber) },
    run(ip, { query: question, index }) {
      if (!ip || question === '') return ip?.subnet ?? false;
      return /^\d+$/.test(question) ? ipsubnet(ip, Number(question), index) : placeIn(ip, expectIp(question));
    },
  }),

  nthhost: defineFilter({
    doc: 'The address at an index of a network.',
    input: readIp,
    parameters: { query: wholeNumber },
    run: (ip, { query: index }) => ip !== undefined && addressAt(ip, index),
  }),

  reduce_on_network: defineFilter({
    doc: 'The addresses of a list that lie in a network.',
    input: expectItems,
    parameters: { network: expectIp },
    run: (items, { network }) =>
      items.filter((item) => {
        const ip = readIp(item);
        return ip !== undefined && network.contains(ip);
      }),
  }),

  cidr_merge: defineFilter({
    doc: 'The fewest subnets that cover a list, or with span the one subnet that does.',
    input: (value) => (itemsOf(value) ?? expectString(value).split(',')).map(expectIp),
    parameters: { action: optional(oneOf('merge', 'span'), 'merge') },
    run: (ips, { action }) => (action === 'merge' ? mergeSubnets(ips) : spanSubnets(ips)),
  }),

  usable_range: defineFilter({
    doc: 'Every address of a network, and their number.',
    input: expectIp,
    run(ip) {
      if (ip.value !== ip.first) throw valueError(`${ip.cidr} has host bits set`);
      const length = Number(ip.size);
      checkItems(length);
      const addresses = Array.from({ length }, (_, index) => ip.format(ip.first + BigInt(index)));
      return fromPlain({ usable_ips: addresses, number_of_ips: length });
    },
  }),

  ip4_hex: defineFilter({
    doc: 'An IPv4 address in hexadecimal.',
    input: expectIp,
    parameters: { delimiter: optional(str, '') },
    run: (ip, { delimiter }) => ip.hex.split(/(?=(?:..)+$)/).join(delimiter),
  }),

  ipv6form: defineFilter({
    doc: 'An IPv6 address compressed, expanded, or as X.509 writes it.',
    input: expectIp,
    parameters: { format: entryOf<(ip: Ip) => string>(IPV6_FORMS) },
    run: (ip, { format }) => (ip.version === 4 ? ip.address : format(ip)),
  }),
};
