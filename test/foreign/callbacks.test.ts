import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeWithAnsible } from '../support/ansible-core.ts';
import { cli, scratch } from '../support/cli.ts';

/** A plugin with these methods. `note` appends a line of JSON to the file `notes`. */
const callback = (methods, { type = 'aggregate', head = '' } = {}) => `
import json, os, time
from ansible.plugins.callback import CallbackBase
${head}
def note(*what):
    with open('notes', 'a') as notes: print(json.dumps(what, default=str), file=notes)
class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = '${type}'
${methods}`;

const RECORDER = `
for name in dir(CallbackBase):
    if name.startswith('v2_') and name != 'v2_on_any':
        setattr(CallbackModule, name, lambda self, *args, name=name, **keywords: note(name[3:]))
`;

const play = (tasks, keywords = {}) => JSON.stringify([{ hosts: 'all', gather_facts: false, ...keywords, tasks }]);

async function run(files, { env = {}, args = [] }) {
  const cwd = scratch(files);
  const ran = await cli(['fettle-playbook', '-i', 'web,', '-c', 'local', 'site.yml', ...args], { cwd, env });
  const text = existsSync(join(cwd, 'notes')) ? readFileSync(join(cwd, 'notes'), 'utf8') : '';
  const notes = text.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
  return { ...ran, cwd, text, notes };
}

describeWithAnsible('Python callbacks', ({ env }) => {
  test('hear of the run as they do from Ansible', async () => {
    const tasks = [
      { copy: { dest: 'out', content: 'x' }, notify: 'Restart' },
      { debug: {}, loop: [1, 2], when: 'item == 1' },
      { command: 'false', retries: 1, delay: 0, ignore_errors: true },
      { include_tasks: 'more.yml' },
    ];
    const site = play(tasks, { handlers: [{ name: 'Restart', debug: {} }], vars_prompt: [{ name: 'colour' }] });
    const files = {
      'site.yml': site,
      'more.yml': '- {debug: {}, when: false}',
      'callback_plugins/mine.py': callback('') + RECORDER,
    };
    const { notes, stderr } = await run(files, { env, args: ['--diff'] });
    const begun = 'playbook_on_task_start runner_on_start';
    expect(notes.join(' '), stderr).toBe(
      [
        'playbook_on_start playbook_on_vars_prompt playbook_on_play_start',
        `${begun} on_file_diff runner_on_ok`,
        `${begun} runner_item_on_ok runner_item_on_skipped runner_on_ok`,
        `${begun} runner_retry runner_on_failed`,
        `${begun} runner_on_ok playbook_on_include ${begun} runner_on_skipped`,
        'playbook_on_notify playbook_on_handler_task_start runner_on_start runner_on_ok playbook_on_stats',
      ].join(' '),
    );
  });

  test("get Ansible's objects and their own options", async () => {
    const head = `DOCUMENTATION = '''
name: mine
options:
  size: {type: int, default: 1, ini: [{section: mine, key: size}]}
'''`;
    const methods = `
    def v2_playbook_on_start(self, playbook): note(playbook._file_name, self.get_option('size'))
    def v2_playbook_on_play_start(self, play):
        note(play.get_name(), play.hosts, play.get_variable_manager().get_vars(play=play)['colour'])
    def v2_runner_on_failed(self, result, ignore_errors=False):
        task = result._task
        note(result._host.name, task.get_name(), task.action, task.tags, os.path.relpath(task.get_path()), ignore_errors)
        note(result._result['msg'], 'failed' in result._result, task.resolved_action)
    def v2_playbook_on_stats(self, stats): note(stats.summarize('web')['ignored'])`;
    const files = {
      'ansible.cfg': '[mine]\nsize = 3\n',
      'site.yml': play([], { name: 'Site', roles: ['app'], vars: { colour: 'red' } }),
      'roles/app/tasks/main.yml': '\n- {name: Stop, fail: {msg: "{{ colour }}"}, tags: [t], ignore_errors: true}',
      'callback_plugins/mine.py': callback(methods, { head }),
    };
    const { notes, stderr } = await run(files, { env });
    expect(notes, stderr).toEqual([
      ['site.yml', 3],
      ['Site', ['all'], 'red'],
      ['web', 'app : Stop', 'fail', ['t'], 'roles/app/tasks/main.yml:2', true],
      ['red', false, 'ansible.builtin.fail'],
      [1],
    ]);
  });

  test('hear of implicit tasks, and get tasks as they were written and the labels of items', async () => {
    const methods = `
    def v2_runner_on_ok(self, result):
        note(result._task.action, result._task._ds.get('loop'), [it['_ansible_item_label'] for it in result._result.get('results', [])])`;
    const tasks = [{ debug: {}, loop: [1, 2], loop_control: { label: 'no. {{ item }}' } }];
    const site = play(tasks, { gather_facts: true, gather_subset: '!all,!min', roles: ['app'] });
    const files = {
      'site.yml': site,
      'roles/app/meta/argument_specs.yml': 'argument_specs: {main: {}}',
      'callback_plugins/mine.py': callback(methods),
    };
    const { notes, stderr } = await run(files, { env });
    expect([notes.length, notes.at(-1), stderr]).toEqual([3, ['debug', [1, 2], ['no. 1', 'no. 2']], '']);
  });

  test('never see a secret', async () => {
    const methods = `
    def v2_playbook_on_play_start(self, play):
        from ansible import context
        variables = play.get_variable_manager().get_vars(play=play)
        note(variables['pin'], variables['token'], variables['hostvars']['web'], play.vars, dict(context.CLIARGS))
    def v2_runner_on_ok(self, result): note(result._result, result._task_fields, result._task._ds, result._host.vars)`;
    const tasks = [
      { debug: { msg: 'is {{ token }} {{ ansible_password }}' } },
      { command: 'echo written-in-the-task', loop: ['an-item-too'], no_log: true },
    ];
    const folder = scratch({ key: 'pw', 'vault.yml': 'token: kept-in-a-vault\npin: x7' });
    await cli(['fettle-vault', 'encrypt', '--vault-password-file', 'key', 'vault.yml'], { cwd: folder });
    const files = {
      'site.yml': play(tasks, { vars_files: [join(folder, 'vault.yml')] }),
      'callback_plugins/mine.py': callback(methods, { type: 'stdout' }),
    };
    const args = ['--vault-password-file', join(folder, 'key'), '-e', 'ansible_password=on-the-command-line'];
    const { text, notes, stderr } = await run(files, { env: { ...env, ANSIBLE_STDOUT_CALLBACK: 'mine' }, args });
    expect(notes[1]?.[0].msg, stderr).toBe('is ******** ********');
    expect(text).not.toMatch(/kept-in|x7|written-in|an-item|on-the-command/);
  });

  test('get neither what hidden tasks have set nor passwords that are written out', async () => {
    const methods = `
    def v2_playbook_on_play_start(self, play): self.play = play
    def v2_playbook_on_task_start(self, task, is_conditional): note(task.args)
    def v2_runner_on_ok(self, result):
        from ansible import context
        variables = self.play.get_variable_manager().get_vars(self.play, result._host, result._task)
        note([variables.get(name) for name in ('said', 'made', 'pin', 'own', 'open')], context.CLIARGS['extra_vars'])`;
    const folder = scratch({ key: 'pw', 'vault.yml': 'pin: x7' });
    await cli(['fettle-vault', 'encrypt', '--vault-password-file', 'key', 'vault.yml'], { cwd: folder });
    const tasks = [
      { include_vars: join(folder, 'vault.yml') },
      { command: 'echo hush', register: 'said', vars: { own: 'hush' }, no_log: true },
      { set_fact: { made: 'hush' }, no_log: true },
      { uri: { url: 'file:///none', url_password: 'hush' }, when: false },
      { debug: {} },
    ];
    const files = { 'site.yml': play(tasks), 'callback_plugins/mine.py': callback(methods) };
    const args = ['--vault-password-file', join(folder, 'key'), '-e', 'open=yes db_password=hush'];
    const { text, notes, stderr } = await run(files, { env, args });
    const mask = '********';
    expect(notes.at(-1), stderr).toEqual([[mask, mask, mask, null, 'yes'], [`open=yes db_password=${mask}`]]);
    expect(text).not.toMatch(/hush|x7/);
  });

  test('can set variables and priorities as a play starts, but never put a mask in the place of a secret', async () => {
    const methods = `
    def v2_playbook_on_play_start(self, play):
        time.sleep(0.3)
        manager = play.get_variable_manager()
        manager._inventory.groups[manager.extra_vars['env']].set_priority(20)
        for host in manager._inventory.list_hosts(play.hosts[0]):
            password = manager.get_vars(play=play, host=host)['ansible_password']
            host.vars.update(added=host.name, ansible_password=password, longer=password + '!')`;
    const content = '{{ colour }} {{ added }} {{ ansible_password }} {{ longer is defined }}';
    const files = {
      hosts: '[a]\nweb\n[z]\nweb\n[a:vars]\ncolour=a\n[z:vars]\ncolour=z\nansible_password=the-real-one',
      'site.yml': play([{ copy: { dest: 'out', content } }], { hosts: 'z:&{{ env }}' }),
      'callback_plugins/mine.py': callback(methods),
    };
    const { cwd, stderr } = await run(files, { env, args: ['-i', 'hosts', '-e', 'env=a'] });
    expect(readFileSync(join(cwd, 'out'), 'utf8'), stderr).toBe('a web the-real-one False');
    expect(stderr).toMatch(/^[^\n]*mine.py sets longer, and that has no effect.*\n$/);
  });

  test('print the run, in order with the other callbacks, and cannot pass on a command to the terminal', async () => {
    const head = 'from ansible.plugins.callback.default import CallbackModule as CallbackBase';
    const documented = `${head}\nDOCUMENTATION = '{name: mine, extends_documentation_fragment: [default_callback]}'`;
    const methods = `
    def v2_runner_on_ok(self, result):
        time.sleep(0.2)
        self._display.display('\\x1b[1m' + result._result['stdout'])`;
    const files = {
      'site.yml': play([{ name: 'Title', command: String.raw`printf '\033]0;owned'` }]),
      'callback_plugins/mine.py': callback(methods, { type: 'stdout', head: documented }),
    };
    const chosen = { ANSIBLE_STDOUT_CALLBACK: 'mine', ANSIBLE_CALLBACKS_ENABLED: 'timer' };
    const { stdout, stderr } = await run(files, { env: { ...env, ...chosen } });
    expect(stdout, stderr).toMatch(/TASK \[Title\] \*+\n.\[1m\\u001b\]0;owned\n\nPLAY RECAP.*changed=1.*run took/s);
  });

  test("let Ansible's default callback show a handler's include and a task that is delegated to its own host", async () => {
    const head = `from ansible.plugins.callback.default import CallbackModule as CallbackBase
DOCUMENTATION = '{name: mine, extends_documentation_fragment: [default_callback]}'`;
    const tasks = [{ debug: {}, delegate_to: '{{ inventory_hostname }}', changed_when: true, notify: 'More' }];
    const files = {
      'site.yml': play(tasks, { handlers: [{ name: 'More', include_tasks: 'more.yml' }] }),
      'more.yml': '[debug: ]',
      'callback_plugins/mine.py': callback('', { type: 'stdout', head }),
    };
    const { stdout, stderr } = await run(files, { env: { ...env, ANSIBLE_STDOUT_CALLBACK: 'mine' } });
    expect(stdout, stderr).toMatch(/changed: \[web\] .*HANDLER \[More\] \*+\nincluded: /s);
  });

  test('do not hold up the run, and one that fails, crashes or hangs is named with its line', async () => {
    const waits = `
    def v2_playbook_on_start(self, playbook):
        while not os.path.exists('last'): time.sleep(0.01)
    def v2_playbook_on_stats(self, stats): note('caught up')`;
    const files = {
      'site.yml': play([{ debug: {} }, { copy: { dest: 'last', content: '' } }]),
      'callback_plugins/slow.py': callback(waits),
      'callback_plugins/fails.py': callback('    def v2_runner_on_ok(self, result): 1 / 0'),
      'callback_plugins/crashes.py': callback('    def v2_runner_on_ok(self, result): os.abort()'),
      'callback_plugins/broken.py': 'import no_such_library',
    };
    const { rc, notes, stderr } = await run(files, { env });
    expect([rc, notes], stderr).toEqual([0, [['caught up']]]);
    expect(stderr.match(/fails.py failed in v2_runner_on_ok: ZeroDivisionError.*\n.*fails.py:10/g)).toHaveLength(1);
    expect(stderr).toMatch(/crashes.py gets no more events.*\n.*crashes.py:10/);
    expect(stderr).toMatch(/skipping a callback.*broken.py.*\n.*install no_such_library/);

    const hangs = callback('    def v2_runner_on_ok(self, result): time.sleep(9999)');
    const hung = await run(
      { 'site.yml': files['site.yml'], 'callback_plugins/hangs.py': hangs },
      { env: { ...env, ANSIBLE_CALLBACK_TIMEOUT: '3' } },
    );
    expect([hung.rc, hung.stderr]).toEqual([0, expect.stringContaining('hangs.py:10')]);
  });
});

test('a Python callback that is not enabled needs no Python, and one that is needs ansible-core', async () => {
  const files = {
    'site.yml': play([{ debug: {} }]),
    'callback_plugins/mine.py': callback('    CALLBACK_NEEDS_ENABLED = True'),
  };
  const env = { FETTLE_ANSIBLE_CORE: 'none' };
  expect(await run(files, { env })).toMatchObject({ rc: 0, stderr: '' });
  const enabled = await run(files, { env: { ...env, ANSIBLE_CALLBACKS_ENABLED: 'mine' } });
  expect(enabled).toMatchObject({ rc: 0, stderr: expect.stringContaining('install ansible-core') });
});
