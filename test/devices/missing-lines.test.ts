import fc from 'fast-check';
import { expect, test } from 'vitest';
import { missingLines } from '../../plugins/module/devices/missing-lines.ts';

const RUNNING =
  'hostname r1\n!\ninterface a\n mtu 1\nexit\nrouter bgp 1\n address-family x\n  network n\n exit-address-family\nexit\nend';

test.each([
  ['what is there', RUNNING, []],
  ['a line that is there in another section', 'interface b\n mtu 1', ['interface b', 'mtu 1']],
  [
    'a deep line',
    'router bgp 1\n address-family x\n  network n\n  network m',
    ['router bgp 1', 'address-family x', 'network m'],
  ],
  ['other indentation, CRLF and a BOM', '\ufeffinterface a\r\n\tmtu 1\r\n\tmtu 2\r\n', ['interface a', 'mtu 2']],
  ['comments and end', '! note\n# note\nend\nhostname r2', ['hostname r2']],
  ['the exit of a section that is sent', 'interface a\n mtu 2\nexit\nx', ['interface a', 'mtu 2', 'exit', 'x']],
  ['the exit of a section that is not', 'router bgp 1\n address-family x\n  network n\n exit\nexit\nx', ['x']],
  ['an exit that is indented', 'vrf red\n route a\n exit-vrf\nroute b', ['vrf red', 'route a', 'exit-vrf', 'route b']],
  ['the exit of an empty section', 'vrf red\nexit-vrf\nroute b', ['vrf red', 'exit-vrf', 'route b']],
  ['an exit without any indentation', 'vrf red\nroute a\nexit\nroute b', ['vrf red', 'route a', 'exit', 'route b']],
  ['an indented exit of a section that is there', 'interface a\n mtu 1\n exit\nx', ['x']],
  [
    'the exit of an empty section that is there',
    'router bgp 1\n y\n address-family x\n exit-address-family',
    ['router bgp 1', 'y'],
  ],
])('%s', (_, wanted, commands) => {
  expect(missingLines(wanted, RUNNING)).toEqual(commands);
});

test('a configuration lacks nothing of itself, and an empty one all of it', () => {
  const line = fc.tuple(fc.nat(3), fc.constantFrom('a', 'b', 'c d')).map(([depth, text]) => ' '.repeat(depth) + text);
  const property = fc.property(fc.array(line), (lines) => {
    expect(missingLines(lines.join('\n'), lines.join('\r\n'))).toEqual([]);
    expect(missingLines(lines.join('\n'), '')).toEqual(lines.map((one) => one.trim()));
  });
  fc.assert(property, { seed: 21 });
});
