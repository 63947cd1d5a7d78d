import { PyRandom } from 'fettle/internal';
import { anyValue, defineFilter, expectString, int, optional, str, type Value, valueError } from 'fettle/plugin';
import { Ip } from '../shared/ip.ts';
import { entryOf } from '../shared/parameters.ts';

/** Six bytes, three words, two halves, or bare. */
const MAC_FORMS = /^(?:\w{1,2}([:-])\w{1,2}(?:\1\w{1,2}){4}|\w{1,4}([:.-])\w{1,4}\2\w{1,4}|\w{5,6}:\w{5,6}|\w{11,12})$/;

/** The twelve digits of a MAC address. */
function readMac(text: string): string | undefined {
  if (!MAC_FORMS.test(text) || /[^\da-f:.-]/i.test(text)) return undefined;
  const groups = text.toLowerCase().split(/[:.-]/);
  return groups.map((group) => group.padStart(12 / groups.length, '0')).join('');
}

const grouped = (digits: string, size: number, separator: string) =>
  digits.replace(new RegExp(`.{${size}}(?!$)`, 'g'), `$&${separator}`);
const windows = (digits: string) => grouped(digits, 2, '-').toUpperCase();
const postgres = (digits: string) => grouped(digits, 6, ':');

const FORMATS: Readonly<Record<string, (digits: string) => Value>> = {
  bare: (digits) => digits.toUpperCase(),
  bool: () => true,
  cisco: (digits) => grouped(digits, 4, '.'),
  eui48: windows,
  int: (digits) => int(BigInt(`0x${digits}`)),
  linux: (digits) => grouped(digits, 2, ':'),
  pgsql: postgres,
  postgresql: postgres,
  psql: postgres,
  unix: (digits) => grouped(digits, 2, ':').replace(/\b0(?=\w)/g, ''),
  win: windows,
};

const hwaddr = defineFilter({
  doc: 'Checks a MAC address, and writes it in a form such as linux or cisco.',
  input: str,
  parameters: { query: optional(str, ''), alias: optional(str) },
  run(text, { query }) {
    const digits = readMac(text);
    if (digits) return query === '' ? text : entryOf(FORMATS)(query)(digits);
    if (query === '' || query === 'bool') return null;
    throw valueError(`'${text}' is not a hardware address`);
  },
});

export default {
  hwaddr,
  macaddr: hwaddr,

  slaac: defineFilter({
    doc: 'The IPv6 address that a MAC address gives itself in a network.',
    input: (value) => Ip.parse(str(value)),
    parameters: { query: (value: Value) => readMac(str(value)) },
    run(network, { query: mac }) {
      if (network?.version !== 6 || !mac) return false;
      const universalBit = 1n << 57n;
      return network.format(network.first + (BigInt(`0x${mac.slice(0, 6)}fffe${mac.slice(6)}`) ^ universalBit));
    },
  }),

  random_mac: defineFilter({
    doc: 'Completes the start of a MAC address at random.',
    volatile: true,
    input: expectString,
    parameters: { seed: optional(anyValue) },
    run(prefix, { seed }) {
      if (!/^[\da-f]{2}(?::[\da-f]{2}){0,4}$/i.test(prefix)) {
        throw valueError(`'${prefix}' is not the start of a MAC address`);
      }
      const digits = new PyRandom(seed).randrange(16n ** 9n, 16n ** 10n).toString(16);
      return grouped((prefix.toLowerCase().replaceAll(':', '') + digits).slice(0, 12), 2, ':');
    },
  }),
};
