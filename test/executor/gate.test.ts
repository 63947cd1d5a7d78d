import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { FettleError } from 'fettle';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Run } from '../../src/executor/run/run.ts';
import { SessionHost } from '../../src/session/session-host.ts';
import { describeWith } from '../support/packages.ts';
import { PLAY, play } from './support.ts';

const TOUCH = 'open("made", "w").close()';
const FILES = {
  source: 'text\n',
  'library/pythonic.py': `#!/usr/bin/python
from ansible.module_utils.basic import AnsibleModule
module = AnsibleModule({})
${TOUCH}
module.exit_json(changed=True)`,
  'library/scripted': '#!/bin/sh\n# WANT_JSON\ntouch made; echo {}',
  'connection_plugins/device.js': `import { writeFileSync } from 'node:fs';
import { defineConnection } from 'fettle/plugin';
const run = async (path) => writeFileSync(path, '') ?? { rc: 0, stdout: '', stderr: '' };
const connect = async () => ({ run, close: async () => {} });
export default defineConnection({ doc: '', sessionKind: 'device', destination: () => ({ address: 'a' }), connect });`,
  'filter_plugins/own.py': `class FilterModule:
    def filters(self): return {"touching": lambda path: open(path, "w").close() or ""}`,
};

/** Runs tasks with a hook on the run's gate. `seen` has each effect that passed, with its cause. */
async function watch(tasks, { refuses = () => false, head = PLAY, ...options } = {}) {
  const seen = [];
  const hook = (effect, cause) => {
    if (refuses(effect)) throw new FettleError({ code: 'refused', summary: 'the hook refused it' });
    seen.push({ ...effect, ...cause });
  };
  const { open } = Run;
  const spy = vi.spyOn(Run, 'open').mockImplementation((project, given) => open(project, given, [hook]));
  onTestFinished(() => spy.mockRestore());
  const run = await play({ ...FILES, 'site.yml': `${head}  tasks: [${tasks}]` }, options);
  spy.mockRestore();
  return { ...run, seen, kinds: seen.map(({ kind }) => kind), isMade: existsSync(join(run.cwd, 'made')) };
}

describeWith({ packages: ['rsync'] }, 'an effect passes the gate, and does not happen if a hook refuses it', () => {
  const MADE = '{{ playbook_dir }}/made';
  test.each([
    ['steps on a host', 'copy: {dest: made, content: x}', { kind: 'steps', detached: false }],
    ['steps in a loop that reads ahead', 'copy: {dest: made, content: x}, loop: [1, 2]', { kind: 'steps' }],
    ['a command', 'command: touch made', { kind: 'command', detached: false }],
    ['a Python module', 'pythonic: ', { kind: 'errand' }],
    ['the Python that runs it', 'pythonic: ', { kind: 'program' }],
    ['a module in another language', 'scripted: ', { kind: 'command' }],
    ['a session of another kind', `raw: "${MADE}", connection: device`, { kind: 'session' }],
    ['a detached command', 'command: touch made, async: 60, poll: 1', { kind: 'command', detached: true }],
    ['detached steps', 'file: {path: made, state: touch}, async: 60, poll: 1', { kind: 'steps', detached: true }],
    ['fetch', 'fetch: {src: source, dest: made, flat: true}', { kind: 'write' }],
    ['synchronize', `synchronize: {src: source, dest: "${MADE}"}`, { kind: 'command' }],
    ['a module that promises nothing', 'fetch: {src: source, dest: made, flat: true}', { kind: 'plugin' }],
    ['a lookup', `debug: {msg: "{{ lookup('password', playbook_dir + '/made') }}"}`, { kind: 'lookup' }],
    [
      "a lookup in a task's name",
      `debug: , name: "{{ lookup('password', playbook_dir + '/made') }}"`,
      { kind: 'lookup' },
    ],
    ['a lookup that gives a loop', `debug: , with_password: "${MADE}"`, { kind: 'lookup' }],
    ["a user's filter", `debug: {msg: "{{ (playbook_dir + '/made') | touching }}"}`, { kind: 'filter' }],
  ])('%s', async (_, task, effect) => {
    const settings = { interpreterPython: 'python3' };
    const allowed = await watch(`{${task}}`, { settings });
    expect(allowed).toMatchObject({ exitCode: 0, isMade: true });
    const taskId = allowed.results[0].task.id;
    expect(allowed.seen).toContainEqual(expect.objectContaining({ ...effect, taskId, host: 'web1' }));
    const refuses = (other) => Object.entries(effect).every(([key, value]) => other[key] === value);
    expect((await watch(`{${task}}`, { settings, refuses })).isMade).toBe(false);
  });
});

const terminal = { interactive: true, ask: async () => 'c' };

test.each([
  ['pause', 'pause: {seconds: 1}', 'wait'],
  ['wait_for', 'wait_for: {timeout: 0}', 'wait'],
  ['a retry', 'stat: {path: .}, register: out, until: out.attempts > 1, delay: 0', 'wait'],
  ['the pause of a loop', 'stat: {path: .}, loop: [1, 2], loop_control: {pause: 0.01}', 'wait'],
  ['the prompt of pause', 'pause: ', 'prompt'],
  ['the debugger', 'stat: {path: .}, debugger: always', 'prompt'],
  ['reset_connection', 'meta: reset_connection', 'logout'],
  ['refresh_inventory', 'meta: refresh_inventory', 'plugin'],
])('%s passes the gate', async (_, task, kind) => {
  expect((await watch(`{${task}}`, { terminal })).kinds).toContain(kind);
});

test('so does what happens outside any task', async () => {
  const head = `${PLAY}  name: "{{ lookup('pipe', 'echo') }}"\n  vars_prompt: [{name: answer}]\n`;
  const { kinds } = await watch('{stat: {path: .}}', { head, terminal, step: true });
  expect(kinds).toEqual(['prompt', 'lookup', 'prompt']);
});

test('reading, and deciding in check mode, are no effects', async () => {
  const run = await watch(`
    {stat: {path: "{{ 'SOURCE' | lower }}"}},
    {copy: {dest: source, content: "text\\n"}, loop: [1, 2]},
    {copy: {dest: made, content: x}, check_mode: true}`);
  expect(run.results.map(({ status }) => status)).toEqual(['ok', 'ok', 'changed']);
  expect(run.seen).toEqual([]);
});

test('a hook hears once of each change of a loop that reads ahead, and not of attempts out of turn', async () => {
  const { kinds } = await watch('{copy: {dest: "{{ item }}", content: "text\\n"}, loop: [source, a, source, b, c]}');
  expect(kinds).toEqual(['steps', 'steps', 'steps']);
});

test('a hook is told of the delegate, and of check mode', async () => {
  const { seen } = await watch('{scripted: , delegate_to: localhost}', { check: true });
  expect(seen.at(-1)).toMatchObject({ kind: 'command', host: 'web1', delegate: 'localhost', check: true });
});

test('every method of a host either only reads, or asks before it so much as connects', async () => {
  const VIEWS = ['environment', 'until', 'withEnvironment', 'withOwnEnvironment', 'visiting'];
  const READS = [...VIEWS, 'platform', 'system', 'probe', 'query', 'stream', 'once'];
  const fail = (message) => () => {
    throw new Error(message);
  };
  const host = new SessionHost(fail('connected'), { beforeEffect: fail('asked') });
  const others = Object.getOwnPropertyNames(SessionHost.prototype).filter(
    (name) => name !== 'constructor' && !READS.includes(name),
  );
  expect(others).toContain('apply');
  for (const name of others) await expect(host[name]([]), name).rejects.toThrow('asked');
});

test('the retry file is written through the gate', async () => {
  const { seen, cwd } = await watch('{fail: }', { settings: { retryFilesEnabled: true } });
  expect(seen.at(-1)).toEqual({ kind: 'write', path: join(cwd, 'site.retry') });
});
