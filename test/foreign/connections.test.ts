import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeWithAnsible } from '../support/ansible-core.ts';
import { cli, scratch } from '../support/cli.ts';

/** Runs each command in the folder `box_root`, and logs it. It takes input only if it says that it can. */
const connection = (more = '') => `
import shutil, subprocess
from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.connection import ConnectionBase
DOCUMENTATION = '''
name: box
options:
  root: {default: ., vars: [{name: box_root}]}
'''
class Connection(ConnectionBase):
    transport = 'box'
    def _connect(self):
        if self._play_context.remote_addr == 'nowhere': raise AnsibleConnectionFailure('no such box')
        self._connected = True
    def exec_command(self, cmd, in_data=None, sudoable=True):
        super().exec_command(cmd, in_data, sudoable)
        assert self.has_pipelining or not in_data
        with open('commands', 'a') as log: print(cmd, file=log)
        done = subprocess.run(cmd, shell=True, input=in_data or b'', capture_output=True, cwd=self.get_option('root'))
        return done.returncode, done.stdout, done.stderr
    def put_file(self, source, target): shutil.copyfile(source, target)
    def fetch_file(self, source, target): shutil.copyfile(source, target)
    def close(self): self._connected = False
    ${more}`;

const BECOME = `
from ansible.plugins.become import BecomeBase
DOCUMENTATION = '''
name: knock
options:
  become_user: {default: nobody, vars: [{name: ansible_become_user}]}
  become_pass: {vars: [{name: knock_word}]}
'''
class BecomeModule(BecomeBase):
    name = 'knock'
    fail = ('Go away',)
    prompt = 'Who is there?'
    def build_become_command(self, cmd, shell):
        super().build_become_command(cmd, shell)
        return './knock %s %s' % (self.get_option('become_user'), self._build_success_command(cmd, shell))
`;
const KNOCK = `#!/bin/sh
printf 'Who is there?' >&2; read -r word
[ "$word" = 'open sesame' ] || { echo 'Go away' >&2; exit 1; }
export BECAME="$1"; shift; exec "$@"`;

const SHELL = `
from ansible.plugins.shell.sh import ShellModule as Plain
DOCUMENTATION = '{name: marked, extends_documentation_fragment: [shell_common]}'
class ShellModule(Plain):
    def env_prefix(self, **variables): return super().env_prefix(MARK='by the shell', **variables)
`;

async function run(hosts, tasks, files, env, args = []) {
  const cwd = scratch({
    'hosts.yml': JSON.stringify({ all: { hosts } }),
    'site.yml': JSON.stringify([{ hosts: 'all', gather_facts: false, tasks }]),
    ...files,
  });
  const ran = await cli(['fettle-playbook', '-i', 'hosts.yml', 'site.yml', ...args], {
    cwd,
    env: { ...env, ANSIBLE_STDOUT_CALLBACK: 'json' },
  });
  const steps = ran.stdout.startsWith('{') ? JSON.parse(ran.stdout).plays[0].tasks.map((task) => task.hosts) : [];
  return { ...ran, cwd, steps };
}

describeWithAnsible('Python connections, become methods and shells', ({ env, python }) => {
  test.each([
    ['copies files', ''],
    ['takes input', 'has_pipelining = True'],
  ])('a connection that %s runs modules, and leaves nothing behind', async (_, more) => {
    const blob = randomBytes(1_500_000);
    const copy = { copy: { src: 'blob', dest: 'copied', mode: '0600' } };
    const tasks = [
      { shell: 'basename "$PWD"; cat; echo err >&2; exit 3', args: { stdin: 'not for argv' }, failed_when: false },
      copy,
      copy,
      { fetch: { src: 'copied', dest: 'back', flat: true } },
      { mine: {} },
    ];
    const files = {
      blob,
      'inside/.keep': '',
      'connection_plugins/box.py': connection(more),
      'library/mine.py': 'from ansible.module_utils.basic import AnsibleModule\nAnsibleModule({}).exit_json(said=1)',
    };
    const box = { ansible_connection: 'box', box_root: 'inside', ansible_python_interpreter: python };
    const { rc, cwd, steps, stdout, stderr } = await run({ box }, tasks, files, env);
    expect(rc, stdout + stderr).toBe(0);
    expect(steps.map((step) => step.box)).toMatchObject([
      { stdout: 'inside\nnot for argv', stderr: 'err', rc: 3 },
      { changed: true },
      { changed: false },
      { changed: true },
      { said: 1 },
    ]);
    expect(readFileSync(join(cwd, 'back')).equals(blob)).toBe(true);
    expect(readFileSync(join(cwd, 'commands'), 'utf8')).not.toContain('not for argv');
    expect(readdirSync(join(cwd, '.ansible/tmp')).filter((name) => name.startsWith('fettle-'))).toEqual([]);
  });

  test('a host that the connection cannot reach harms no other, and a timeout stops a command', async () => {
    const hosts = { up: { ansible_connection: 'box' }, nowhere: { ansible_connection: 'box' } };
    const tasks = [
      { ping: {} },
      { shell: 'echo $$ >pid; exec sleep 9999', timeout: 2, ignore_errors: true },
      { shell: '! grep -qs sleep "/proc/$(cat pid)/cmdline"' },
    ];
    const { rc, steps } = await run(hosts, tasks, { 'connection_plugins/box.py': connection() }, env);
    expect([rc, steps]).toMatchObject([
      4,
      [
        { up: { ping: 'pong' }, nowhere: { unreachable: true, msg: 'no such box' } },
        { up: { failed: true } },
        { up: { rc: 0 } },
      ],
    ]);
  });

  test('a connection that cannot be set up fails the task, and the host stays in the play', async () => {
    const files = { 'connection_plugins/box.py': connection("def set_options(self, **_): raise ValueError('no lid')") };
    const { rc, steps } = await run(
      { box: { ansible_connection: 'box' } },
      [{ ping: {}, ignore_errors: true }],
      files,
      env,
    );
    expect([rc, steps]).toMatchObject([0, [{ box: { failed: true, msg: expect.stringContaining('no lid') } }]]);
  });

  test('a become method builds its command and is answered, and a shell sets its variables', async () => {
    const knocks = (more) => ({
      ansible_connection: 'local',
      ansible_become: true,
      ansible_become_method: 'knock',
      ...more,
    });
    const hosts = {
      plain: knocks({ knock_word: 'open sesame' }),
      boxed: knocks({ ansible_connection: 'box', ansible_become_password: 'open sesame', ansible_become_user: 'pat' }),
      marked: knocks({ knock_word: 'open sesame', ansible_shell_type: 'marked' }),
      wrong: knocks({ knock_word: 'open barley' }),
      silent: knocks(),
    };
    const files = {
      knock: KNOCK,
      'become_plugins/knock.py': BECOME,
      'shell_plugins/marked.py': SHELL,
      'connection_plugins/box.py': connection(),
    };
    const { steps, stderr } = await run(hosts, [{ shell: 'echo $BECAME $MARK' }], files, env);
    expect(steps[0], stderr).toMatchObject({
      plain: { stdout: 'nobody' },
      boxed: { stdout: 'pat' },
      marked: { stdout: 'nobody by the shell' },
      wrong: { msg: 'Incorrect knock password' },
      silent: { msg: 'Missing knock password' },
    });
  });

  test('--preflight loads those of the inventory, the command line and the settings', async () => {
    const broken = 'import no_such_library';
    const files = {
      'ansible.cfg': '[defaults]\ncallbacks_enabled = listens\n[privilege_escalation]\nbecome_method = knock',
      'connection_plugins/router.py': broken,
      'become_plugins/knock.py': broken,
      'shell_plugins/marked.py': broken,
      'callback_plugins/listens.py': broken,
    };
    const hosts = { web: { ansible_shell_type: 'marked' } };
    const args = ['--preflight', '-c', 'router'];
    const { rc, stdout, stderr } = await run(hosts, [{ ping: {}, become: true }], files, env, args);
    expect(rc).not.toBe(0);
    for (const name of ['router', 'knock', 'marked', 'listens']) expect(stdout + stderr).toContain(`/${name}.py`);
  });
});
