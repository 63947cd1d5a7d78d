import { expect, test } from 'vitest';
import { describeWithAnsible } from '../support/ansible-core.ts';
import { labOf } from '../support/network/lab.ts';
import { LOGIN, ScriptedDevice } from '../support/network/scripted-device.ts';
import { playOf, project } from './support.ts';

/** A device whose one setting is kept in a file. */
const DEVICE = {
  hosts: 'sw1 ansible_connection=switch_cli\n',
  'connection_plugins/switch_cli.ts': `import { readFileSync, writeFileSync } from 'node:fs';
    import { defineConnection } from 'fettle/plugin';
    const file = new URL('../motd', import.meta.url);
    export default defineConnection({ doc: '', sessionKind: 'switch', destination: ({ name }) => ({ address: name }),
      connect: async () => ({
        lost: new Promise(() => {}),
        close: async () => {},
        async run(line) {
          if (line !== 'show') writeFileSync(file, line);
          return { rc: 0, stdout: readFileSync(file, 'utf8'), stderr: '' };
        },
      }) });`,
  'library/motd.ts': `import { defineModule, defineOptions } from 'fettle/plugin';
    export default defineModule({ doc: '', options: defineOptions({ text: { type: 'str', doc: '' } }), runsOn: ['switch'],
      supportsCheck: true,
      async run({ text }, context) {
        const session = await context.session();
        const { stdout } = await session.run('show');
        if (stdout !== text && !context.check) await session.run(text);
        return { changed: stdout !== text, commands: stdout === text ? [] : ['no motd ' + stdout, 'motd ' + text] };
      } });`,
};

test('a device that has no shell gets only the planned commands', async () => {
  const site = project({ ...DEVICE, 'site.yml': playOf('motd: text=new'), motd: 'old' });
  expect((await site.plan()).text).toContain('no motd old\nmotd new\n');
  site.write('motd', 'mine');
  expect([(await site.apply()).refused, site.read('motd')]).toEqual([['sw1: motd'], 'mine']);
  site.write('motd', 'old');
  expect([(await site.apply()).exitCode, site.read('motd')]).toEqual([0, 'new']);
});

test('a device gets no line that the plan did not have', async () => {
  const site = project({ ...DEVICE, 'site.yml': playOf(`raw: "{{ lookup('env', 'LINE') }}"`), motd: 'old' });
  expect((await site.plan({ env: { LINE: 'one' } })).listed).toEqual(['raw: unknown']);
  expect([(await site.apply({ env: { LINE: 'two' } })).refused, site.read('motd')]).toEqual([['sw1: raw'], 'old']);
  expect([(await site.apply({ env: { LINE: 'one' } })).exitCode, site.read('motd')]).toEqual([0, 'one']);
});

test('a network device gets the lines that the plan showed, and a command that check mode declines', async () => {
  const device = new ScriptedDevice('ios', { commands: { 'write memory': 'saved' } });
  const config = 'cli_config: { config: "interface Ethernet1\\n description new\\nntp server a" }';
  const files = {
    'site.yml': playOf(
      `{ cli_config: { config: ntp server a }, tags: [never, ntp] }`,
      config,
      'cli_command: { command: write memory }',
    ),
  };
  const variables = `ansible_become=true ansible_become_method=enable ansible_become_password=${LOGIN.enablePassword}`;
  const { run } = await labOf([device], { variables, files });
  await run(['--tags', 'ntp']);
  const { config: planned } = device;
  expect(await run(['--plan', '--out', 'p'])).toMatchObject({
    rc: 10,
    stdout: expect.stringMatching(/unknown.*write memory/s),
  });
  Object.assign(device, { config: new ScriptedDevice('ios').config }).received.length = 0;
  expect([(await run(['--apply', 'p'])).rc, device.received]).toEqual([
    2,
    expect.not.arrayContaining(['configure terminal']),
  ]);
  device.config = planned;
  expect((await run(['--apply', 'p'])).rc).toBe(0);
  expect(device.received.filter((line) => /description|ntp|write/.test(line)).map((line) => line.trim())).toEqual([
    'description new',
    'write memory',
  ]);
});

test('an action that takes no heed of check mode runs once, and only with the same arguments', async () => {
  const action = `import { appendFileSync } from 'node:fs';
    import { defineAction } from 'fettle/plugin';
    export default defineAction({ doc: '', run(args) { appendFileSync(new URL('../calls', import.meta.url), args.get('word')); return {}; } });`;
  const site = project({
    'action_plugins/announce.ts': action,
    'site.yml': playOf(`announce: word={{ lookup('env', 'WORD') }}`),
  });
  expect((await site.plan({ env: { WORD: 'a' } })).listed).toEqual(['announce: unknown']);
  site.write('calls', '');
  expect([(await site.apply({ env: { WORD: 'b' } })).exitCode, site.read('calls')]).toEqual([2, '']);
  expect([(await site.apply({ env: { WORD: 'a' } })).exitCode, site.read('calls')]).toEqual([0, 'a']);
});

test('a module that goes past converge is stopped at the gate, even if it catches that', async () => {
  const module = `import { defineModule, defineOptions, sh } from 'fettle/plugin';
    export default defineModule({ doc: '', options: defineOptions({}), supportsCheck: true, async run(_, { host }) {
      await host.probe(sh\`[ -e flag ]\`).then(({ rc }) => rc && host.apply([sh\`touch flag\`])).catch(() => {});
      return {};
    } });`;
  const site = project({
    'library/careless.ts': module,
    'site.yml': playOf('command: rm flag', 'careless:'),
    flag: '',
  });
  await site.plan();
  expect([(await site.apply()).refused, site.read('flag')]).toEqual([['web1: careless'], undefined]);
});

describeWithAnsible('Python', ({ env }) => {
  const FILES = {
    'library/setting.py': `from ansible.module_utils.basic import AnsibleModule
module = AnsibleModule(dict(path={}, text={}), supports_check_mode=True)
path, text = module.params['path'], module.params['text']
old = open(path).read()
if old != text and not module.check_mode:
    open(path, 'w').write(text)
module.exit_json(changed=old != text, diff=dict(before=old, after=text))
`,
    'action_plugins/wrapped.py': `from ansible.plugins.action import ActionBase
class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        return self._execute_module(module_name='setting', task_vars=task_vars)
`,
    'web1/f': 'old',
  };

  test.each(['setting', 'wrapped'])('%s makes only the change that its check mode showed', async (name) => {
    const site = project({ ...FILES, 'site.yml': playOf(`${name}: path={{ root }}/f text=new`) }, { env });
    expect((await site.plan()).listed).toEqual([`${name}: change`]);
    site.write('web1/f', 'mine');
    expect([(await site.apply()).refused, site.read('web1/f')]).toEqual([[`web1: ${name}`], 'mine']);
    site.write('web1/f', 'old');
    expect([(await site.apply()).exitCode, site.read('web1/f')]).toEqual([0, 'new']);
  });
});
