import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, scratch } from '../support/cli.ts';

/** A device that keeps settings, and has a command line but no shell. It logs all that it is sent. */
const DEVICE = `
const { appendFileSync } = require('node:fs');
const log = (line) => appendFileSync('device.log', line + '\\n');
const settings = { motd: 'old' };
log('(login)');
require('node:readline').createInterface({ input: process.stdin }).on('close', () => log('(logout)')).on('line', (line) => {
  log(line);
  const [verb, name, value] = line.split(' ');
  if (verb === 'crash') process.exit(1);
  if (verb === 'set') settings[name] = value;
  console.log(verb === 'set' || verb === 'show' ? settings[name] : '% unknown command');
});`;

const CONNECTION = `
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { defineConnection, Unreachable } from 'fettle/plugin';

export default defineConnection({
  doc: 'Talks to a switch.',
  sessionKind: 'switch',
  destination: ({ name }) => ({ address: name }),
  async connect() {
    const device = spawn(process.execPath, ['device.cjs']);
    const answers = createInterface({ input: device.stdout })[Symbol.asyncIterator]();
    const lost = once(device, 'close');
    async function run(line: string) {
      device.stdin.write(line + '\\n');
      const { done, value } = await answers.next();
      if (done) throw await lost.then(() => new Unreachable({ code: 'lost', summary: 'the switch hung up' }));
      return { rc: value.startsWith('%') ? 1 : 0, stdout: value, stderr: '' };
    }
    return {
      run,
      lost,
      setting: async (name: string) => (await run('show ' + name)).stdout,
      close: async () => void (await Promise.all([lost, device.stdin.end()])),
    };
  },
});`;

const module = (body) => `import { defineModule, defineOptions, sh } from 'fettle/plugin';
export default defineModule({ doc: '', options: defineOptions({ text: { type: 'path', doc: '' } }), ${body} });`;

const FILES = {
  hosts: 'server ansible_connection=local\nsw1 ansible_connection=switch_cli\n',
  'device.cjs': DEVICE,
  'connection_plugins/switch_cli.ts': CONNECTION,
  'library/switch_motd.ts': module(`runsOn: ['switch'], readsAhead: true, async run({ text }, context) {
    const session = await context.session();
    const changed = (await session.setting('motd')) !== text;
    if (changed) await session.run('set motd ' + text, context.signal);
    return { changed };
  }`),
  'library/switch_facts.ts': module(`runsOn: ['switch'], run: async (_, context) =>
    ({ ansible_facts: { motd: await (await context.session()).setting('motd') } })`),
  'library/careless.ts': module(`runsOn: 'any', run: async (_, { host }) => ({ said: await host.query(sh\`id\`) })`),
};

async function play(hosts, ...tasks) {
  const site = `- hosts: ${hosts}\n  gather_facts: false\n  tasks:\n${tasks.map((task) => `    - ${task}\n`).join('')}`;
  const cwd = scratch({ ...FILES, 'site.yml': site });
  const { rc, stdout } = await cli(['fettle-playbook', '-i', 'hosts', 'site.yml'], { cwd });
  const log = join(cwd, 'device.log');
  const said = Array.from(stdout.matchAll(/^ {4}"msg": "(.*)"$/gm), ([, text]) => text);
  return { rc, stdout, said, sent: existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : [] };
}

test('one play holds a POSIX host and a device, which has one login', async () => {
  const { rc, said, sent } = await play(
    'all',
    `{ raw: "{{ 'show motd' if inventory_hostname == 'sw1' else 'printf shell' }}", register: raw }`,
    `{ switch_motd: 'text={{ item }}', loop: [~new, ~new], when: inventory_hostname == 'sw1', register: motd }`,
    `{ command: echo delegated, delegate_to: server, register: echo }`,
    `debug: msg="{{ inventory_hostname }} {{ raw.stdout }} {{ motd.results | map(attribute='changed') | join(',') }} {{ echo.stdout }}"`,
  );
  expect([rc, said.sort()]).toEqual([0, ['server shell False,False delegated', 'sw1 old True,False delegated']]);
  expect(sent).toEqual(['(login)', 'show motd', 'show motd', 'set motd ~new', 'show motd', '(logout)']);
});

test('a server can delegate to a device, and facts come from the module that the device names', async () => {
  const gather = '{ gather_facts: , vars: { ansible_facts_modules: switch_facts }, delegate_to: sw1 }';
  expect((await play('server', gather, 'debug: msg={{ ansible_facts.motd }}')).said).toEqual(['old']);
});

test.each([
  ['sw1', 'file: path=/tmp/x state=touch', /file needs a posix session, but .* gives a switch session/],
  ['sw1', '{ command: id, failed_when: false }', /command needs a posix session/],
  ['sw1', 'gather_facts:', /setup needs a posix or powershell session/],
  ['sw1', '{ switch_motd: text=a, async: 5 }', /switch_motd with async needs a posix session/],
  ['sw1', '{ raw: show motd, become: true }', /become.* needs a POSIX shell/],
  ['sw1', 'raw: show motd executable=/bin/bash', /executable.* only on a host with a POSIX shell/],
  ['sw1', 'careless:', /the switch_cli connection gives no POSIX shell/],
  ['server', 'switch_motd: text=a', /switch_motd needs a switch session, but .* gives a posix session/],
])('on %s, %s fails before anything is sent', async (host, task, message) => {
  const { rc, stdout, sent } = await play(host, task);
  expect(stdout).toMatch(message);
  expect([rc, sent]).toEqual([2, []]);
});

test('a device is connected to again after a reset or a loss, and no line is sent twice', async () => {
  const { rc, stdout, sent } = await play(
    'sw1',
    '{ raw: nonsense, ignore_errors: true }',
    'meta: reset_connection',
    '{ raw: crash, ignore_unreachable: true }',
    'raw: show motd',
  );
  expect(stdout).toMatch(/unknown command[\s\S]*UNREACHABLE.*the switch hung up/);
  expect([rc, sent]).toEqual([
    0,
    ['(login)', 'nonsense', '(logout)', '(login)', 'crash', '(login)', 'show motd', '(logout)'],
  ]);
});
