import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratch } from '../support/cli.ts';
import { Machine } from '../support/machine.ts';
import { describeWith } from '../support/packages.ts';
import { withEnoughSeconds } from '../support/patience.ts';
import { isRunning, play, pythonModule } from './support.ts';

const PARENT = { 'library/parent.py': pythonModule('module.exit_json(pid=os.getppid(), uid=os.getuid())') };
const parent = { parent: {} };
const SLEEPER = pythonModule(`
open(module.tmpdir + "/scrap", "w")
module.run_command(["sh", "-c", "trap '' INT; echo $$ >pid.new; mv pid.new pid; exec sleep 100"])`);

describeWith({ packages: ['python3'] }, 'Python modules', () => {
  test('share one Python, which ends with the run', async () => {
    const [first, second] = await play(PARENT, [parent, { ...parent, environment: { ANY: 'thing' } }]);
    expect(second.pid).toBe(first.pid);
    expect(isRunning(first.pid)).toBe(false);
  });

  test.for([
    ['a variable that Python reads as it starts', [{ ...parent, environment: { PYTHONPATH: '/nowhere' } }]],
    ['another interpreter', [{ ...parent, vars: { ansible_python_interpreter: '/usr/bin/env python3 -s' } }]],
    ['a reconnection', [{ meta: 'reset_connection' }, parent]],
  ])('get a new Python after %s', async ([, tasks]) => {
    const results = await play(PARENT, [parent, ...tasks]);
    expect(results.at(-1).pid).toBeGreaterThan(0);
    expect(results.at(-1).pid).not.toBe(results[0].pid);
  });

  test('run at once for hosts that delegate to one', async () => {
    const meet = pythonModule(
      `open("here-" + module.params["who"], "w")
while sum(name.startswith("here-") for name in os.listdir()) < 4: time.sleep(0.01)
module.exit_json(pid=os.getppid())`,
      ['who'],
    );
    const task = { meet: { who: '{{ inventory_hostname }}' }, delegate_to: 'a', timeout: 60 };
    const results = await play({ 'library/meet.py': meet }, [task], { hosts: 'a,b,c,d' });
    expect(results.map(({ pid }) => pid)).toEqual(Array(4).fill(results[0].pid ?? 'a process id'));
  });

  test('see a library that the play has just installed, even in a folder that is new', async () => {
    const files = {
      'library/needy.py': pythonModule('import shiny\nmodule.exit_json(got=shiny.VALUE)'),
      'library/install.py': pythonModule(`import site
os.makedirs(site.getusersitepackages())
open(site.getusersitepackages() + "/shiny.py", "w").write("VALUE = 7")
module.exit_json()`),
    };
    const environment = { PYTHONUSERBASE: '{{ playbook_dir }}/user' };
    const tasks = ['needy', 'install', 'needy'].map((name) => ({ [name]: {}, environment }));
    const [before, , after] = await play(files, tasks);
    expect(before.hint).toMatch(/^install it for .*python/);
    expect(after.got).toBe(7);
  });

  test('leave nothing of one task to the next', async () => {
    const files = {
      'module_utils/tally.py': 'seen = []',
      'library/count.py': pythonModule(`from ansible.module_utils.tally import seen
seen.append(1); module.warn("number %d" % os.getpid())
here = os.getcwd(); os.chdir("/")
module.exit_json(count=len(seen), here=here, word=os.environ.get("WORD"))`),
    };
    const results = await play(files, [{ count: {}, environment: { WORD: 'first' } }, { count: {} }]);
    expect(results[0].word).toBe('first');
    expect(results[1]).toMatchObject({ count: 1, here: results.cwd, word: null, warnings: [expect.any(String)] });
  });

  test('are stopped by a timeout, with their programs and temporary files', async () => {
    const results = await withEnoughSeconds(async (timeout) => {
      const outcome = await play({ ...PARENT, 'library/slow.py': SLEEPER }, [parent, { slow: {}, timeout }, parent]);
      expect([outcome[1].timedout, existsSync(`${outcome.cwd}/pid`)]).toEqual([{ period: timeout }, true]);
      return outcome;
    });
    expect(results[2].failed).toBe(false);
    await expect.poll(() => isRunning(Number(readFileSync(`${results.cwd}/pid`, 'utf8')))).toBe(false);
    expect(readdirSync(`${results.cwd}/tmp`)).toEqual([]);
  });

  test('are stopped when the run is cancelled', async () => {
    const folder = scratch();
    const cancel = new AbortController();
    const files = { 'library/slow.py': SLEEPER.replace('\nopen(', `\nos.chdir("${folder}")\nopen(`) };
    const running = play(files, [{ slow: {} }], { signal: cancel.signal }).catch(() => {});
    await expect.poll(() => existsSync(`${folder}/pid`), { timeout: 60_000 }).toBe(true);
    cancel.abort();
    await running;
    await expect.poll(() => isRunning(Number(readFileSync(`${folder}/pid`, 'utf8')))).toBe(false);
  });

  test('can be async', async () => {
    const [polled, , collected] = await play(
      PARENT,
      [
        { ...parent, async: 60, poll: 1 },
        { ...parent, async: 60, poll: 0, register: 'job' },
        {
          async_status: { jid: '{{ job.ansible_job_id }}' },
          register: 'r',
          until: 'r.finished',
          delay: 0.1,
          retries: 300,
        },
      ],
      { vars: { ansible_async_dir: '{{ playbook_dir }}/jobs' } },
    );
    expect(polled.pid).toBeGreaterThan(0);
    expect(collected).toMatchObject({ finished: true, uid: polled.uid });
  });

  test('do not wait for a daemon that they leave, and have their files flushed', async () => {
    const body = `log = open("log", "w"); log.write("kept")
import tempfile; scrap = tempfile.NamedTemporaryFile(dir="library")
def cycle(): return log
import subprocess
module.exit_json(pid=subprocess.Popen(["sleep", "100"]).pid, big="x" * 3000000)`;
    const results = await play({ 'library/leave.py': pythonModule(body) }, [{ leave: {} }]);
    expect(process.kill(results[0].pid)).toBe(true);
    expect(results[0].big).toHaveLength(3_000_000);
    expect(readFileSync(`${results.cwd}/log`, 'utf8')).toBe('kept');
    expect(readdirSync(`${results.cwd}/library`)).toEqual(['leave.py']);
  });

  test('can move to another Python', async () => {
    const body = `from ansible.module_utils.common import respawn
if not respawn.has_respawned(): respawn.respawn_module(respawn.probe_interpreters_for_module(["/no/python", "/usr/bin/python3"], "json"))
module.exit_json(python=sys.executable)`;
    const [result] = await play({ 'library/move.py': pythonModule(body) }, [{ move: {} }]);
    expect(result.python).toBe('/usr/bin/python3');
  });

  test('can move to a Python in their own temporary folder, which is then removed', async () => {
    const body = `import os
from ansible.module_utils.common import respawn
if respawn.has_respawned(): module.exit_json(python=sys.executable)
os.symlink(sys.executable, module.tmpdir + "/python3")
respawn.respawn_module(module.tmpdir + "/python3")`;
    const [result] = await play({ 'library/move.py': pythonModule(body) }, [{ move: {} }]);
    expect(result.python).toMatch(/\/(fettle\.|ansible-moduletmp)[^/]*\/python3$/);
    expect(existsSync(dirname(result.python))).toBe(false);
  });

  test('are waited for by async_status while their job is new', async () => {
    // The clock stands still, so the job stays new however slow the machine is.
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const [, status] = await play(
      { 'library/nap.py': pythonModule('import time\ntime.sleep(0.5)\nmodule.exit_json()') },
      [
        { nap: {}, async: 60, poll: 0, vars: { ansible_async_dir: '{{ playbook_dir }}/jobs' }, register: 'job' },
        { async_status: { jid: '{{ job.ansible_job_id }}' }, vars: { ansible_async_dir: '{{ playbook_dir }}/jobs' } },
      ],
    );
    expect(status.finished).toBe(true);
  });

  test("keep a no_log value out of a traceback and of later tasks' output", async () => {
    const leak = `from ansible.module_utils.basic import AnsibleModule
raise ValueError(AnsibleModule(dict(key=dict(no_log=True))).params["key"])`;
    const results = await play({ 'library/leak.py': leak }, [
      { leak: { key: 'tangerine' } },
      { debug: { msg: 'tangerine' } },
    ]);
    expect(results[0].msg).toBe('the module crashed: ValueError: ********');
    expect(JSON.stringify(results)).not.toContain('tangerine');
  });

  test.for([
    [
      'no Python',
      '',
      { ansible_python_interpreter: '/no/python' },
      /^\/no\/python, which this module needs .*(not found|No such file)/,
    ],
    ['no Python to discover', '', { ansible_interpreter_python_fallback: ['none'] }, /there is none of none/],
    [
      'a missing module_utils',
      'import ansible.module_utils.gone',
      {},
      /No module named .*gone.*put it in module_utils/,
    ],
    ['a missing collection', 'import ansible_collections.a.b.plugins.module_utils.c', {}, /collection install a\.b/],
    ['a traceback', '1 / 0', {}, /ZeroDivisionError.* at .*library\/bad\.py:5$/],
    ['a syntax error', 'def', {}, /SyntaxError.*bad\.py:5$/],
    ['no result', 'sys.exit("bye")', {}, /exited with 1 without printing a result: bye/],
    ['a signal', 'os.kill(os.getpid(), 9)', {}, /killed by signal 9/],
  ])('explain %s', async ([, body, vars, message]) => {
    const [result] = await play({ 'library/bad.py': pythonModule(body) }, [{ bad: {} }], { vars });
    expect(result.failed).toBe(true);
    expect(`${result.msg} ${result.hint}`).toMatch(message);
  });

  test("come from the user's ansible-core when fettle has none, unless they need an action plugin", async () => {
    const core = scratch({
      'ansible/module_utils/basic.py': 'class AnsibleModule: pass',
      'ansible/modules/rare.py': 'from ansible.module_utils import basic\nprint(\'{"from": "%s"}\' % basic.__file__)',
      'ansible/modules/copy.py': 'from ansible.module_utils import basic',
      'ansible/plugins/action/copy.py': '',
    });
    const settings = { ansibleCore: core, pythonModules: ['copy'] };
    const [rare, copy] = await play({}, [{ rare: {} }, { copy: { src: 'a', dest: 'b' } }], { settings });
    expect(rare.from).toBe(`${core}/ansible/module_utils/basic.py`);
    expect(copy.msg).toMatch(/needs its Python action plugin/);
  });

  test("find the result among noise, and drop what is not a module's to say", async () => {
    const body = `print({"debugging": 1})
import atexit; atexit.register(print, "goodbye")
module.exit_json(answer=1, add_host={"host_name": "x"}, unreachable=True)`;
    const [result] = await play({ 'library/noisy.py': pythonModule(body), 'json.py': '1 / 0' }, [{ noisy: {} }]);
    expect(result).toMatchObject({ answer: 1, warnings: [expect.stringContaining('goodbye')] });
    expect(Object.keys(result)).not.toEqual(expect.arrayContaining([expect.stringMatching(/add_host|unreachable/)]));
  });
});

describeWith({ packages: ['gcc', 'libc6-dev'] }, 'modules that are programs', () => {
  const FOLDER = { 'tmp/.keep': '' };

  test('a binary gets a file of JSON, in a folder that is then removed', async () => {
    const cwd = scratch({
      'echo.c': `#include <stdio.h>
int main(int count, char **words) { FILE *f = fopen(words[1], "r"); for (int c; (c = getc(f)) != EOF;) putchar(c); }`,
    });
    execFileSync('gcc', ['echo.c', '-o', 'echo'], { cwd });
    const results = await play({ ...FOLDER, 'library/echo': readFileSync(`${cwd}/echo`) }, [
      { echo: { list: [1, 'é'] } },
    ]);
    expect(results[0].list).toEqual([1, 'é']);
    expect(readdirSync(`${results.cwd}/tmp`)).toEqual(['.keep']);
  });

  test('the folder is removed after a timeout too', async () => {
    const results = await play({ ...FOLDER, 'library/slow': '#!/bin/sh\nsleep 100' }, [{ slow: {}, timeout: 1 }]);
    expect(results[0].timedout).toEqual({ period: 1 });
    await expect.poll(() => readdirSync(`${results.cwd}/tmp`)).toEqual(['.keep']);
  });

  test('a script that was saved on Windows runs', async () => {
    const script = '\ufeff#!/bin/sh\r\n. "$1"\r\necho "{\\"got\\": \\"$word\\"}"\r\n';
    const [result] = await play({ 'library/saved': script }, [{ saved: { word: 'a $b' } }]);
    expect(result.got).toBe('a $b');
  });
});

describeWith({ root: true, packages: ['python3', 'sudo'] }, 'Python modules under become', () => {
  test('run as the user, finish beside other tasks, and do not keep the user from being removed', async () => {
    const machine = await Machine.throwaway();
    const asGuest = { become: true, become_user: 'guest' };
    const tasks = [
      { user: { name: 'guest', uid: 4242 } },
      { ...asGuest, wait: {}, async: 60, poll: 0, register: 'job' },
      { shell: 'until [ -e /tmp/begun ]; do sleep 0.05; done' },
      { command: 'touch /tmp/go' },
      {
        ...asGuest,
        async_status: { jid: '{{ job.ansible_job_id }}' },
        register: 'r',
        until: 'r.finished',
        delay: 0.1,
        retries: 300,
      },
      { ...asGuest, ...parent, register: 'p', failed_when: 'p.uid != 4242 or r.uid != 4242' },
      { command: 'userdel guest' },
    ];
    const wait = `open("/tmp/begun", "w")
while not os.path.exists("/tmp/go"): time.sleep(0.01)
module.exit_json(uid=os.getuid())`;
    machine.write({
      '/srv/play/library/parent.py': PARENT['library/parent.py'],
      '/srv/play/library/wait.py': pythonModule(wait),
      '/srv/play/site.yml': JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks }]),
    });
    const { rc, stdout } = await machine.execute(['fettle-playbook', 'site.yml'], { cwd: '/srv/play' });
    await machine.stop();
    expect(rc, stdout).toBe(0);
  });
});
