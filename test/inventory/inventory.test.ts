import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { openProject } from 'fettle';
import { expect, test } from 'vitest';
import { describePlace } from '../../src/diagnostics/diagnostic.ts';
import { InventoryAdditions } from '../../src/inventory/additions.ts';
import { expandRanges } from '../../src/inventory/address.ts';
import { Inventory } from '../../src/inventory/inventory.ts';
import { selectHosts } from '../../src/inventory/patterns.ts';
import { loadInventory } from '../../src/project/inventory.ts';
import { InventoryVariables } from '../../src/project/inventory-variables.ts';
import { positionsOf } from '../../src/values/positions.ts';
import { cli, scratch } from '../support/cli.ts';

async function open(files, env = {}) {
  const cwd = scratch(files);
  const warnings = [];
  const onEvent = ({ diagnostic }) => diagnostic && warnings.push(diagnostic.code);
  const project = await openProject({ cwd, env: { PATH: process.env.PATH, HOME: cwd, ...env }, onEvent });
  return { project, cwd, warnings, place: (span) => relative(cwd, describePlace(span)) };
}

const mistakes = [
  ['a word that is not a pair', 'hosts', '[web]\nweb1 oops\n', 'inventory-syntax', 'hosts:2:1'],
  ['a file saved as UTF-16', 'hosts', Buffer.from('web1\n', 'utf16le'), 'not-text', 'hosts:1:1'],
  ['an unclosed quote', 'hosts', 'web1 a="b\n', expect.any(String), 'hosts:1:1'],
  ['a child that is never defined', 'hosts', '[a:children]\n\nb\n', 'inventory-syntax', 'hosts:3:1'],
  ['an unknown kind of section', 'hosts', 'h\n[a:var]\n', 'inventory-syntax', 'hosts:2:1'],
  ['groups that contain each other', 'hosts', '[a:children]\nb\n[b:children]\na\n', 'group-cycle', 'hosts:4:1'],
  ['a range with uneven zeros', 'hosts', 'w[01:100]\n', 'bad-host-range', 'hosts:1:1'],
  ['ranges of too many hosts', 'hosts', 'w[0:9999][0:9999]\n', 'bad-host-range', 'hosts:1:1'],
  [
    'a priority that is no number',
    'hosts',
    '[a]\n[a:vars]\nansible_group_priority=high\n',
    'bad-group-priority',
    'hosts:3:1',
  ],
  ['hosts written as a list', 'h.yml', 'web:\n  hosts: [a]\n', 'inventory-syntax', 'h.yml:2:10'],
  ['a playbook given as an inventory', 'h.yml', '- hosts: all\n', 'inventory-syntax', 'h.yml:1:1'],
  ['a no-break space after a key', 'H.YML', 'web:\n  vars:\n    a:\u00a0b\n', 'inventory-syntax', 'H.YML:3:5'],
  ['broken TOML', 'h.toml', '[a]\nhosts = \n', 'inventory-syntax', 'h.toml:2:1'],
  ['a day that the month lacks', 'h.toml', '[a.vars]\r\nday = 2021-02-30\r\n', 'inventory-syntax', 'h.toml:2:1'],
];

for (const [mistake, name, text, code, where] of mistakes) {
  test(`inventory: ${mistake} is an error at its line`, async () => {
    const { project, place } = await open({ [name]: text });
    const { diagnostic } = await loadInventory(project, [name]).catch((error) => error);
    expect([diagnostic.code, place(diagnostic.span)]).toEqual([code, where]);
  });
}

const failures = [
  ['a failing script shows its standard error', { s: '#!/bin/sh\necho no token >&2; exit 3' }, /status 3:\nno token/],
  ['a script that prints a list is refused', { s: '#!/bin/sh\necho [1]' }, /must print a JSON object/],
  ['a script saved with CRLF cannot start', { s: '#!/bin/sh\r\necho {}\r\n' }, /cannot run/],
  ['an unknown plugin is named', { 's/aws.yml': 'plugin: amazon.aws.aws_ec2' }, /aws\.yml.*aws_ec2/],
  ['a source that is named must exist', {}, /does not exist/],
];

for (const [behaviour, files, message] of failures) {
  test(`inventory: ${behaviour}`, async () => {
    await expect(loadInventory((await open(files)).project, ['s'])).rejects.toThrow(message);
  });
}

test('inventory: a missing source in ansible.cfg is only a warning', async () => {
  const { project, warnings } = await open({ 'ansible.cfg': '[defaults]\ninventory = gone' });
  expect((await loadInventory(project)).hosts.size).toBe(0);
  expect(warnings).toEqual(['inventory-missing', 'no-inventory']);
});

test('inventory: a link back to its own folder is not followed', async () => {
  const { project, cwd } = await open({ 'inv/hosts': '\ufeffa\r\n' });
  symlinkSync('.', join(cwd, 'inv/again'));
  expect([...(await loadInventory(project, ['inv'])).hosts.keys()]).toEqual(['a']);
});

test('inventory: a script is asked about its hosts in parallel', async () => {
  // Each call waits for the other, so calls in turn would never end.
  const meet =
    'touch "seen-$2"; until [ -e seen-a ] && [ -e seen-b ]; do sleep 0.01; done; echo "{\\"me\\": \\"$2\\"}"';
  const { project } = await open({ s: `#!/bin/sh\n[ "$1" = --list ] && exec echo '{"g": ["a", "b"]}'\n${meet}` });
  expect((await loadInventory(project, ['s'])).host('b').variables).toEqual([new Map([['me', 'b']])]);
});

test('inventory: layers are shared, know their lines, and follow changes', async () => {
  const { project, place } = await open({
    hosts: '[web]\na other=0 port=1\nb\n[web:vars]\nport=2\n',
    'group_vars/extra.yml': '\nport: 3\n',
  });
  const inventory = await loadInventory(project, ['hosts']);
  const variables = await InventoryVariables.open(project, inventory);
  const [a, b] = inventory.hosts.values();
  const places = () =>
    variables
      .layers(a)
      .filter(({ values }) => values.has('port'))
      .map(({ values }) => place(positionsOf(values).keySpan('port')));
  expect(places()).toEqual(['hosts:5:1', 'hosts:2:11']);
  expect(variables.layers(a)).toBe(variables.layers(a));
  expect(variables.groupLayers(a)).toBe(variables.groupLayers(b));

  expect(inventory.hostNamesByGroup.get('extra')).toBeUndefined();
  new InventoryAdditions(inventory).perform({ kind: 'membership', host: 'a', group: 'extra', parents: ['all'] });
  expect(places()).toEqual(['hosts:5:1', 'group_vars/extra.yml:2:1', 'hosts:2:11']);
  expect(inventory.hostNamesByGroup.get('extra')).toEqual(['a']);
});

test('inventory: a range gives each number from its start to its end', () => {
  const holds = (first, length, step) => {
    const numbers = Array.from({ length: length + 1 }, (_, index) => first + index).filter(
      (_, index) => index % step === 0,
    );
    expect(expandRanges(`h[${first}:${first + length}:${step}].x`)).toEqual(numbers.map((number) => `h${number}.x`));
  };
  fc.assert(fc.property(fc.nat(200), fc.nat(30), fc.integer({ min: 1, max: 7 }), holds), { seed: 1 });
});

test('inventory: a pattern means the same set whatever the order of its terms', () => {
  const members = fc.subarray(['h1', 'h2', 'h3', 'h4', 'h5']);
  const terms = fc.shuffledSubarray(['a', 'b', '&c', '!d'], { minLength: 4 });
  const holds = (groups, pattern) => {
    const inventory = new Inventory([], { forceValidGroupNames: 'never', hostPatternMismatch: 'ignore' }, () => {});
    for (const [name, hosts] of Object.entries(groups)) {
      for (const host of hosts) inventory.addHost(host, inventory.addGroup(name));
    }
    inventory.reconcile();
    const { a, b, c, d } = groups;
    const expected = c.filter((host) => (a.includes(host) || b.includes(host)) && !d.includes(host));
    expect(
      selectHosts(inventory, pattern.join(':'))
        .map(({ name }) => name)
        .sort(),
    ).toEqual(expected);
  };
  fc.assert(fc.property(fc.record({ a: members, b: members, c: members, d: members }), terms, holds), { seed: 1 });
});

const SAMPLE = `
web:
  hosts: {w1: {ratio: 1.0, port: 80, live: "{{ port }}"}, w2: }
  vars: {tags: [a, b]}
site: {children: {web: }}
`;

test('fettle-inventory --toml can be read back', async () => {
  const cwd = scratch({ 'hosts.yml': SAMPLE });
  const list = (...args) => cli(['fettle-inventory', '--list', ...args], { cwd });
  await list('-i', 'hosts.yml', '--export', '--toml', '--output', 'out.toml');
  const [original, converted] = await Promise.all([list('-i', 'hosts.yml'), list('-i', 'out.toml')]);
  expect(original.stdout).toContain('"ratio": 1.0');
  expect(converted).toEqual(original);
});

test('fettle-inventory never turns text into a template', async () => {
  const cwd = scratch({
    'hosts.yml': 'all: {hosts: {h: {text: !unsafe "{{ 1 + 1 }}"}}}',
    s: '#!/bin/sh\ncat out.json',
  });
  await cli(['fettle-inventory', '-i', 'hosts.yml', '--list', '--output', 'out.json'], { cwd });
  await cli(['fettle-inventory', '-i', 's', '--list', '--yaml', '--output', 'out.yml'], { cwd });
  const { stdout } = await cli(['fettle', '-i', 'out.yml', 'h', '-m', 'debug', '-a', 'var=text'], { cwd });
  expect(stdout).toContain('"text": "{{ 1 + 1 }}"');
});
