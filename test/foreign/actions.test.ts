import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeWithAnsible } from '../support/ansible-core.ts';
import { cli, scratch } from '../support/cli.ts';
import { play } from './support.ts';

/** Runs the Python in its argument `code`, which leaves the result in `r`. */
const PROBE = `from ansible.plugins.action import ActionBase
from ansible.errors import AnsibleActionFail
import os, time
calls = []
class ActionModule(ActionBase):
  def run(self, tmp=None, task_vars=None):
    self._supports_async = True
    scope = dict(globals(), self=self, v=task_vars, r=super().run(tmp, task_vars))
    exec(self._task.args["code"], scope)
    return scope["r"]
  def built_in(self, name, task_vars, **args):
    task = self._task.copy()
    task.args = args
    return self._shared_loader_obj.action_loader.get(name, task=task, connection=self._connection, loader=self._loader,
      play_context=self._play_context, templar=self._templar, shared_loader_obj=self._shared_loader_obj).run(task_vars=task_vars)
  def push(self, text, dest):
    src = self._transfer_data(self._make_tmp_path() + "source", text)
    return self._execute_module("copy", dict(src=src, dest=dest, _original_basename="named"))
`;
const FILES = { 'action_plugins/probe.py': PROBE, 'templates/t.j2': '{{ word }} {{ extra }}\n' };
const probe = (code, keywords = {}) => ({ probe: { code }, ...keywords });

describeWithAnsible('a Python action', ({ folder, python }) => {
  const run = (tasks, options = {}) =>
    play(FILES, tasks, { vars: { word: "{{ 'w' | upper }}" }, settings: { ansibleCore: folder }, ...options });

  test('runs commands, modules and built-in actions, and transfers files', async () => {
    const results = await run([
      probe('r = self._low_level_execute_command("cat; exit 3", in_data=b"in")'),
      probe('r = self._execute_module("command", dict(_raw_params="echo $((1+1))", _uses_shell=True))'),
      probe('r = self.push("text", ".")', { check_mode: true }),
      probe('r = self.push("text", ".")'),
      probe('r = self.push("text", ".")'),
      probe('w = v.copy(); w["extra"] = 7; r = self.built_in("ansible.legacy.template", w, src="t.j2", dest="./t")'),
      probe(`p = self._transfer_data(self._make_tmp_path() + "s", "echo ran"); self._fixup_perms2([p])
r = dict(self._low_level_execute_command(p), path=p)`),
      probe('r = self._execute_module("command", dict(_raw_params="echo bg"), wrap_async=True)', {
        async: 60,
        poll: 1,
      }),
    ]);
    const [command, module, checked, pushed, again, , script, job] = results;
    expect([command.rc, command.stdout, module.stdout]).toEqual([3, 'in', '2']);
    expect([checked.changed, pushed.changed, again.changed]).toEqual([true, true, false]);
    expect(['named', 't'].map((name) => readFileSync(join(results.cwd, name), 'utf8'))).toEqual(['text', 'W 7\n']);
    expect([script.stdout, existsSync(join(script.path, '..'))]).toEqual(['ran\n', false]);
    expect(job).toMatchObject({ stdout: 'bg', ansible_job_id: expect.any(String) });
  });

  test("renders the project's templates, and never a host's text", async () => {
    const [, result] = await run([
      { command: "printf '\\173{ 6 * 7 }}'", register: 'said' },
      probe(
        'r = dict(got=self._templar.template([v["word"], v["said"]["stdout"], v["hostvars"]["box"]["group_names"]]))',
      ),
    ]);
    expect(result.got).toEqual(['W', '{{ 6 * 7 }}', ['ungrouped']]);
  });

  test('renders neither !unsafe text nor the same text from a host', async () => {
    const files = { ...FILES, 'group_vars/all.yml': "kept: !unsafe '{{ word }}'" };
    const said = `self._execute_module("command", dict(argv=["printf", "\\\\173{ word }}"]))["stdout"]`;
    const tasks = [probe(`r = dict(got=self._templar.template([v["kept"], ${said}]))`)];
    const [result] = await play(files, tasks, { vars: { word: 'secret' }, settings: { ansibleCore: folder } });
    expect(result.got).toEqual(['{{ word }}', '{{ word }}']);
  });

  test("can be a subclass of Ansible's own", async () => {
    const subclass = (name) => [
      `action_plugins/my_${name}.py`,
      `import importlib\nclass ActionModule(importlib.import_module("ansible.plugins.action.${name}").ActionModule): pass`,
    ];
    const files = {
      ...Object.fromEntries(['copy', 'shell', 'debug', 'group_by'].map(subclass)),
      'files/top/sub/a': 'A',
    };
    const tasks = [
      { my_copy: { src: 'top', dest: './out' } },
      { my_shell: { cmd: 'cat out/top/sub/*' } },
      { my_debug: { var: 'word' } },
      { my_group_by: { key: 'new' } },
    ];
    const options = { vars: { word: 'W', ansible_python_interpreter: python }, settings: { ansibleCore: folder } };
    const [, shell, debug, grouped] = await play(files, tasks, options);
    expect([shell.stdout, debug.word, grouped.changed]).toEqual(['A', 'W', true]);
  });

  test('knows its play and the command line, and shares what a callback of its own package has kept', async () => {
    const recorder = `import own, time
from ansible.plugins.callback import CallbackBase
class CallbackModule(CallbackBase):
  def v2_playbook_on_play_start(self, play):
    time.sleep(0.5); own.recorded = play._uuid`;
    const code = `import own
from ansible import context
play = self._task._parent._play
r = dict(got=[play.hosts, play._uuid == own.recorded, context.CLIARGS["forks"], self._task.get_path()])`;
    const files = {
      'own/__init__.py': '',
      'own/plugins/action/probe.py': PROBE,
      'own/plugins/callback/recorder.py': recorder,
    };
    const env = {
      PYTHONPATH: '.',
      ANSIBLE_ACTION_PLUGINS: 'own/plugins/action',
      ANSIBLE_CALLBACK_PLUGINS: 'own/plugins/callback',
    };
    const results = await play(files, [probe(code)], { env, settings: { ansibleCore: folder } });
    expect(results[0].got).toEqual([['all'], true, 10, `${results.cwd}/site.yml:1`]);
  });

  test("keeps the task's variables through combine_vars and Ansible's template lookup, and has vaults masked", async () => {
    const secret = 'only-in-the-vault';
    const files = {
      ...FILES,
      password: 'open',
      vault: (
        await cli(['fettle-vault', 'encrypt', '--vault-password-file', 'password'], {
          cwd: scratch({ password: 'open' }),
          input: `key: ${secret}`,
        })
      ).stdout,
    };
    const code = `from ansible.utils.vars import combine_vars
lookup = self._shared_loader_obj.lookup_loader.get("template", loader=self._loader, templar=self._templar)
r = dict(text=lookup.run(["t.j2"], combine_vars(v, {"extra": 7})), **self._loader.load_from_file("vault"))`;
    const events = [];
    const [result] = await play(files, [probe(code)], {
      vars: { word: 'w' },
      env: { ANSIBLE_VAULT_PASSWORD_FILE: 'password' },
      settings: { ansibleCore: folder },
      onEvent: (event) => event.type === 'result' && events.push(event.result),
    });
    expect(result.text).toEqual(['w 7\n']);
    expect(events[0].get('key')).toBe('********');
  });

  test('runs for hosts together, with no shared state, and a crash fails only its own host', async () => {
    const meet = `name = v["inventory_hostname"]; calls.append(name); open("here-" + name, "w")
while sum(entry.startswith("here-") for entry in os.listdir()) < 3: time.sleep(0.01)
if name == "b": os._exit(1)
r = dict(calls=calls)`;
    const results = await run([probe(meet)], { hosts: 'a,b,c' });
    expect(results.map(({ calls, msg }) => String(calls ?? /ended unexpectedly/.exec(msg))).sort()).toEqual([
      'a',
      'c',
      'ended unexpectedly',
    ]);
  });

  test('takes free text only if its class says so', async () => {
    const say = PROBE.replace('  def run', '  supports_raw_params = True\n  def run');
    const args = { code: 'r = dict(text=self._task.args["_raw_params"])' };
    const tasks = ['say', 'probe'].map((name) => ({ [name]: name === 'say' ? '{{ 6 * 7 }}' : 'stray', args }));
    const files = { ...FILES, 'action_plugins/say.py': say };
    const [taken, refused] = await play(files, tasks, { settings: { ansibleCore: folder } });
    expect(taken.text).toBe(42);
    expect(refused.msg).toContain('does not support raw params');
  });

  test('fails with its own result, or with its file and line', async () => {
    const results = await run([probe('raise AnsibleActionFail("no", result=dict(why=1))'), probe('{}["key"]')]);
    expect(results[0]).toMatchObject({ failed: true, msg: 'no', why: 1 });
    expect(results[1].hint).toBe(`at ${results.cwd}/action_plugins/probe.py:9`);
  });
});

test('without ansible-core, a Python action says to install it', async () => {
  const [result] = await play(FILES, [probe('', { when: '1 < 2' })]);
  expect(result.hint).toMatch(/^install ansible-core/);
});
