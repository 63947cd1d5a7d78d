// Whole runs against scripted devices, over SSH and without Python.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesShownIn } from '../docs/pages.ts';
import { labOf, playOf } from '../support/network/lab.ts';
import { LOGIN, ScriptedDevice } from '../support/network/scripted-device.ts';

const ENABLE = `ansible_become=true ansible_become_method=enable ansible_become_password=${LOGIN.enablePassword}`;
const CONFIGURE = 'cli_config: { config: "interface Ethernet1\\n description new" }';

async function play(tasks, { device = new ScriptedDevice(), args = [], files = {}, ...setting } = {}) {
  const lab = await labOf([device], { ...setting, files: { 'site.yml': playOf(tasks), ...files } });
  return { ...lab, device, ...(await lab.run(args)) };
}

test('one login serves all tasks, whatever their timeouts and privileges, until it is reset', async () => {
  const commands = { json: '{"up": true}', leak: `the password is ${LOGIN.enablePassword}` };
  const { rc, stdout, device } = await play(
    [
      '{ cli_command: { command: json }, register: first, failed_when: not first.json.up }',
      `{ raw: leak, become: true, become_method: enable, vars: { ansible_command_timeout: 99 } }`,
      'cli_command: { command: show privilege }',
      'meta: reset_connection',
      'wait_for_connection:',
    ],
    {
      device: new ScriptedDevice('ios', { commands }),
      variables: `ansible_enable_pass=${LOGIN.enablePassword}`,
      args: ['-vvvv'],
    },
  );
  expect(device.received).toEqual([
    '(login)',
    'json',
    'enable',
    LOGIN.enablePassword,
    'leak',
    'disable',
    'show privilege',
    '(login)',
  ]);
  expect([rc, stdout]).toEqual([0, expect.stringContaining('the password is ********')]);
  expect(stdout).not.toMatch(/enable-secret|login-secret/);
});

test('a timeout or a lost link fails the task, which can be rescued on a new login', async () => {
  const commands = { hang: ({ write }) => void write('Proceed? '), drop: ({ hangUp }) => void hangUp() };
  const { rc, stdout, device } = await play(
    [
      '{ cli_command: { command: hang }, vars: { ansible_command_timeout: 1 }, ignore_errors: true }',
      '{ block: [raw: drop], rescue: [raw: show privilege] }',
    ],
    { device: new ScriptedDevice('ios', { commands }) },
  );
  expect(stdout).toMatch(/command timeout triggered, timeout value is 1 secs[\s\S]*Proceed\?[\s\S]*rescued=1/);
  expect([rc, device.received]).toEqual([0, ['(login)', 'hang', '(login)', 'drop', '(login)', 'show privilege']]);
});

test.each([
  ['an unknown host key', { files: { known_hosts: '' } }, /Host key verification failed/],
  ['a wrong password', { args: ['-e', 'ansible_password=wrong'] }, /Permission denied/],
  ['an unknown platform', { variables: 'ansible_network_os=ffr' }, /no terminal plugin named \\?"ffr/],
  ['a bad timeout', { variables: 'ansible_command_timeout=0' }, /ansible_command_timeout must be above 0/],
])('with %s nothing is sent', async (_, setting, message) => {
  const { rc, stdout, device } = await play(['raw: show version'], setting);
  expect([rc, stdout, device.received]).toEqual([2, expect.stringMatching(message), []]);
});

test('a device that never prompts meets the connect timeout', async () => {
  const device = new ScriptedDevice('ios', { greeting: { ask: 'Press any key' } });
  const { stdout } = await play(['raw: show version'], { device, variables: 'ansible_connect_timeout=2' });
  expect(stdout).toMatch('connect timeout triggered, timeout value is 2 secs');
});

test('the ssh program serves old algorithms, if the user allows them', async () => {
  const algorithms = { kex: ['diffie-hellman-group14-sha1'], cipher: ['aes128-cbc'], serverHostKey: ['ssh-rsa'] };
  const old = '-oKexAlgorithms=+diffie-hellman-group14-sha1 -oCiphers=+aes128-cbc -oHostKeyAlgorithms=+ssh-rsa';
  const refused = await play(['raw: show privilege'], { algorithms, variables: 'ansible_network_cli_retries=0' });
  expect([refused.rc, refused.stdout]).toEqual([2, expect.stringMatching(/no matching/)]);
  const { rc, stdout, device } = await play(['raw: show privilege', 'raw: show version'], {
    algorithms,
    args: ['-v', `--ssh-extra-args=${old}`],
  });
  expect([rc, stdout]).toEqual([0, expect.stringContaining('"Current privilege level is 1\\n"')]);
  expect(device.received).toEqual(['(login)', 'show privilege', 'show version']);
});

test('cli_config leaves configuration mode when a line is refused, and keeps a private backup', async () => {
  const { rc, device, cwd, read } = await play(['cli_config: { config: "nonsense\\nhostname r9", backup: true }'], {
    variables: ENABLE,
  });
  expect([rc, device.received.slice(3)]).toEqual([2, ['show running-config', 'configure terminal', 'nonsense', 'end']]);
  const [name] = readdirSync(join(cwd, 'backup'));
  expect([name, read(`backup/${name}`)]).toEqual([expect.stringMatching(/^r1_config\.20/), device.running.join('\n')]);
  expect(statSync(join(cwd, 'backup', name)).mode & 0o777).toBe(0o600);
});

test('cli_config sends no line outside configuration mode, whatever exits it is given', async () => {
  const { rc, device } = await play(['cli_config: { config: "ntp server a\\nexit\\nntp server b\\nexit" }'], {
    variables: ENABLE,
  });
  const entered = (name) => ['configure terminal', `ntp server ${name}`, 'exit'];
  expect([rc, device.received.slice(4)]).toEqual([0, [...entered('a'), ...entered('b')]]);
});

test("the variables of Ansible's SSH libraries say how to log in", async () => {
  const algorithms = { kex: ['diffie-hellman-group14-sha1'] };
  const variables = [
    `ansible_libssh_password=${LOGIN.password} ansible_paramiko_host_key_checking=false`,
    'ansible_libssh_key_exchange_algorithms=+diffie-hellman-group14-sha1',
  ].join(' ');
  const setting = { algorithms, variables, files: { known_hosts: '' }, args: ['-e', 'ansible_password=wrong'] };
  const { rc, device } = await play(['raw: show privilege'], setting);
  expect([rc, device.received]).toEqual([0, ['(login)', 'show privilege']]);
});

test("what a device says is neither a template nor an order to the user's terminal", async () => {
  const device = new ScriptedDevice('ios', { commands: { banner: '{{ 6 * 7 }} \x9b2J \x1bP$q\x1b\\ end' } });
  const tasks = ['{ cli_command: { command: banner }, register: said }', 'debug: msg="<{{ said.stdout }}>"'];
  const { stdout } = await play(tasks, { device, args: ['--live'] });
  expect(stdout).toMatch('<{{ 6 * 7 }}');
  expect(['\x9b', '\x1bP'].filter((control) => stdout.includes(control))).toEqual([]);
});

test('a device without an SCP server fails net_get, and no file is written', async () => {
  const { rc, stdout, cwd, device } = await play(['net_get: { src: "flash:/a b" }']);
  expect([rc, stdout]).toEqual([2, expect.stringMatching(/does not speak SCP, and said: % Invalid input/)]);
  expect([device.received, readdirSync(cwd).includes('a b')]).toEqual([["scp -f 'flash:/a b'"], false]);
});

test('check mode sends nothing but show commands', async () => {
  const { rc, device } = await play(['cli_command: { command: "show version\\nreload" }'], { args: ['--check'] });
  expect([rc, device.received]).toEqual([2, []]);
});

test('other modules act on the controller, which reboot refuses to do', async () => {
  const { stdout, read, device } = await play(
    ['copy: { dest: note, content: "{{ inventory_hostname }}" }', '{ reboot: , check_mode: true }'],
    { variables: ENABLE },
  );
  expect([read('note'), device.received]).toEqual(['r1', []]);
  expect(stdout).toMatch('would reboot the control node');
});

test("a user's terminal plugin describes a device", async () => {
  const plugin = `import { defineTerminal } from 'fettle/plugin';
    export default defineTerminal({ doc: '', prompts: [/\\$ $/], errors: [/Invalid command/],
      open: (line) => line.send('set terminal length 0'), close: (line) => line.send('show host name') });`;
  const device = new ScriptedDevice('vyos');
  const files = { 'terminal_plugins/mine.ts': plugin };
  const { stdout } = await play(['raw: nonsense'], { device, files, variables: 'ansible_network_os=mine' });
  expect(stdout).toMatch(/"rc": 1.*"stdout": "Invalid command/);
  expect(device.received).toEqual(['(login)', 'set terminal length 0', 'nonsense', 'show host name']);
});

test("the manual's terminal plugin works", async () => {
  const files = { 'terminal_plugins/acme.ts': filesShownIn('docs/plugins.md')['terminal_plugins/acme.ts'] };
  const { rc, device } = await play([CONFIGURE], { files, variables: `ansible_network_os=acme ${ENABLE}` });
  expect([rc, device.running]).toEqual([0, expect.arrayContaining([' description new'])]);
});

test.each([
  ['the built-in client', []],
  ['the ssh program', ['-e', 'ansible_ssh_executable=/usr/bin/ssh']],
])("raw over ssh sends a device nothing but the user's commands, with %s", async (_, client) => {
  const args = ['-v', '-e', 'ansible_connection=ssh', ...client];
  const { stdout, device } = await play(['raw: show privilege', 'meta: reset_connection', 'raw: nonsense'], { args });
  expect(stdout).toMatch(/changed.*"stdout": "Current privilege level is 15\\r\\n"[\s\S]*FAILED.*"rc": 1/);
  expect(device.received).toEqual(['show privilege', 'nonsense']);
});

test('raw over ssh types nothing into a device that ignores the command and opens its command line', async () => {
  const device = Object.assign(new ScriptedDevice(), { ignoresCommands: true });
  const { stdout } = await play(['{ raw: show privilege, timeout: 2 }'], {
    device,
    args: ['-e', 'ansible_connection=ssh'],
  });
  expect(stdout).toMatch(/timed ?out/i);
  expect(device.received.filter((line) => line !== '(login)')).toEqual([]);
});

test('--plan groups devices by their change, and changes none', async () => {
  const devices = [new ScriptedDevice(), new ScriptedDevice()];
  const { run } = await labOf(devices, {
    variables: ENABLE,
    files: { 'site.yml': playOf([CONFIGURE, 'raw: reload']) },
  });
  const { rc, stdout } = await run(['--plan']);
  expect([rc, stdout]).toEqual([10, expect.stringMatching(/r1, r2[\s\S]*interface Ethernet1\n\s*description new/)]);
  expect(devices.map(({ received }) => received.slice(3))).toEqual([['show running-config'], ['show running-config']]);
});

test('--apply sends the planned lines, and none to a device that has come to need others', async () => {
  const devices = [new ScriptedDevice(), new ScriptedDevice()];
  const files = { 'site.yml': playOf(['cli_config: { config: "ntp server a\\nntp server b" }']) };
  const { run, cwd } = await labOf(devices, { variables: ENABLE, files });
  for (const { config } of devices) config.enter('ntp server a');
  const env = { ANSIBLE_HOME: cwd };
  await run(['--plan', '--out', 'site.plan'], { env });
  devices[1].config.enter('no ntp server a');
  expect((await run(['--apply', 'site.plan'], { env })).stdout).toMatch('the change is not the planned one');
  expect(devices.map(({ received }) => received.filter((line) => /^ntp/.test(line)))).toEqual([['ntp server b'], []]);
});

test("--live shows a command's lines, and the report has the change", async () => {
  const { stdout, read } = await play(['cli_command: { command: show version }', CONFIGURE], {
    variables: ENABLE,
    args: ['--live', '--diff', '--report', 'report.html'],
  });
  expect(stdout).toMatch(/r1.*Processor board ID 1/);
  expect(stdout).not.toMatch(/r1.*(show version|hostname r1)/);
  expect(read('report.html')).toMatch('description new');
});

test('--preflight checks the platform, and lists what would act on the controller', async () => {
  const tasks = [CONFIGURE, 'file: path=x state=absent'];
  const { rc, stdout, device } = await play(tasks, { args: ['--preflight'], variables: 'ansible_network_os=ffr' });
  expect(stdout).toMatch(/no terminal plugin named "ffr"[\s\S]*act on the controller:\n.*file/);
  expect([rc, device.received]).toEqual([4, []]);
});
