import { existsSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { builtins } from '../../src/builtins.ts';
import { startProject } from '../../src/executor/run/start-project.ts';
import { hostPlugin } from '../../src/foreign/hosted/ansible.ts';
import { describeWithAnsible } from '../support/ansible-core.ts';
import { cli, scratch } from '../support/cli.ts';
import { isRunning } from './support.ts';

const PROBE = `import ctypes, os, time
from ansible.utils.display import Display
from fettle_bridge import ask
calls = []
def count(): calls.append(1); return len(calls)
def relay(value): Display().warning("asking"); return [os.getpid(), ask("double", value)]
def fail(): return {}["key"]
def crash(): ctypes.string_at(0)
def hang(): ask("started"); time.sleep(1000)
`;

describeWithAnsible('a worker', ({ folder }) => {
  test('calls both ways, forks, and says where a plugin failed, crashed or hung', async () => {
    const cwd = scratch({
      'probe.py': PROBE,
      'own.py': 'from ansible.plugins.vars import BaseVarsPlugin as VarsModule',
    });
    const said = [];
    const onEvent = ({ diagnostic }) => diagnostic && said.push(diagnostic.summary);
    const env = { PATH: '/usr/bin:/bin', HOME: cwd, PYTHONPATH: cwd };
    const { project } = await startProject(builtins, { cwd, env, onEvent, settings: { ansibleCore: folder } });
    onTestFinished(() => project.close());
    const worker = await hostPlugin(project, 'vars', { path: join(cwd, 'own.py'), name: 'own' });
    const inFork = async (name, options) => (await worker.fork()).call(`probe.${name}`, [], options);

    const [pid, doubled] = await worker.call('probe.relay', [21], { answer: (_, value) => value * 2 });
    expect(doubled).toBe(42);
    expect([await worker.call('probe.count'), await inFork('count'), await inFork('count')]).toEqual([1, 2, 2]);
    await expect(inFork('fail')).rejects.toMatchObject({ diagnostic: { hint: `at ${cwd}/probe.py:7` } });
    await expect(inFork('crash')).rejects.toMatchObject({ diagnostic: { hint: `at ${cwd}/probe.py:8` } });
    const stop = new AbortController();
    const answer = () => void setTimeout(() => stop.abort(new Error('enough')));
    await expect(inFork('hang', { signal: stop.signal, answer })).rejects.toThrow('enough');
    expect(said).toEqual(['asking', `the vars plugin ${cwd}/own.py was stopped, at ${cwd}/probe.py:9`]);

    expect(await worker.call('probe.count')).toBe(2);
    project.close();
    await expect.poll(() => isRunning(pid)).toBe(false);
  });
});

test('a run that uses no Python plugin starts no Python, though it finds the one that ansible-core is in', async () => {
  const cwd = scratch({
    'core/lib/python3.12/site-packages/ansible/module_utils/basic.py': '',
    'core/bin/python3.12': '#!/bin/sh\ntouch started',
    'core/bin/ansible-playbook': '',
    'action_plugins/unused.py': '',
    'filter_plugins/unused.py': '',
    'lookup_plugins/unused.py': '',
    'vars_plugins/unused.py': 'class VarsModule:\n  REQUIRES_ENABLED = True',
    'site.yml': `[{hosts: localhost, gather_facts: false, tasks: [{debug: {msg: "{{ ansible_playbook_python | basename }}"}}, ping: ]}]`,
  });
  // As conda makes them.
  for (const folder of ['bin', 'lib']) symlinkSync('python3.12', join(cwd, 'core', folder, 'python3.1'));
  const env = { FETTLE_ANSIBLE_CORE: 'auto', PATH: `${cwd}/core/bin:${dirname(process.execPath)}:/usr/bin:/bin` };
  const { rc, stdout } = await cli(['fettle-playbook', 'site.yml'], { cwd, env });
  expect([rc, stdout, existsSync(join(cwd, 'started'))]).toEqual([0, expect.stringContaining('"python3.12"'), false]);
});
