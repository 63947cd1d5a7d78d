import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { splitIntoBatches } from '../../src/executor/play/batches.ts';
import { isInSlice } from '../../src/inventory/slices.ts';
import { controlsConnection } from '../../src/scopes/host-memory.ts';
import { withEnoughSeconds } from '../support/patience.ts';
import { isRunning } from '../support/processes.ts';
import { PLAY, play } from './support.ts';

// Behaviour that the recorded cases cannot pin: what only older Ansible accepted, and where fettle differs on purpose.

test('the old include passes variables and keywords down, statically or in a loop', async () => {
  const { said, warnings, exitCode } = await play({
    'site.yml': `- include: inner.yml word=play\n`,
    'inner.yml': `${PLAY}  tasks:
    - debug: msg={{ word }}
    - include: say.yml word=static
      ignore_errors: true
    - include: say.yml word={{ item }}
      with_items: [one, two]
      ignore_errors: true
`,
    'say.yml': '- debug: msg={{ word }}\n- fail:\n',
  });
  expect([said, exitCode]).toEqual([['play', 'static', 'one', 'two'], 0]);
  expect(new Set(warnings.map(({ code }) => code))).toEqual(new Set(['old-syntax']));
});

test('always_run, sudo and a list of vars keep their meaning', async () => {
  const site = `${PLAY}  sudo: false\n  vars: [{a: 1}, {b: 2}]\n  tasks:\n    - command: touch {{ a }}{{ b }}\n      always_run: true\n`;
  const { cwd, warnings } = await play({ 'site.yml': site }, { check: true });
  expect([existsSync(join(cwd, '12')), warnings.length]).toEqual([true, 3]);
});

test('a false condition excuses an undefined delegate', async () => {
  const { lines } = await play({
    'site.yml': `${PLAY}  tasks:\n    - {ping: , delegate_to: "{{ nope }}", when: false}\n`,
  });
  expect(lines).toEqual(['web1: ping: skipped']);
});

test('--start-at-task gathers facts, finds a task inside a block, and holds for every batch', async () => {
  const site = `- hosts: all
  serial: 1
  gather_subset: ['!all']
  tasks:
    - block:
        - {name: First, debug: }
        - {name: Second, debug: }
`;
  const { lines } = await play({ 'site.yml': site }, { hosts: 'a,b', startAtTask: 'Second' });
  expect(lines).toEqual(['a: Gathering Facts: ok', 'a: Second: ok', 'b: Gathering Facts: ok', 'b: Second: ok']);
});

test('validate_argspec checks a play against the spec beside its playbook', async () => {
  const files = {
    'site.yml': `${PLAY}  name: deploy\n  validate_argspec: true\n`,
    'site.meta.yml': 'argument_specs: {deploy: {options: {port: {type: int, required: true}}}}',
  };
  expect((await play(files, { extraVars: ['port=80'] })).lines).toEqual([
    'web1: Validating arguments against arg spec deploy: ok',
  ]);
  expect((await play(files, { extraVars: ['port=eighty'] })).exitCode).toBe(2);
});

test('ansible_version can be set', async () => {
  const files = { 'site.yml': `${PLAY}  tasks:\n    - debug: msg={{ ansible_version.minor }}\n` };
  expect([(await play(files)).said, (await play(files, { settings: { ansibleVersion: '2.9.27' } })).said]).toEqual([
    [20],
    ['9'],
  ]);
});

test('module_defaults reach the members of an action group', async () => {
  const { results } = await play({
    'collections/ansible_collections/acme/tools/meta/runtime.yml':
      'action_groups: {all: [{metadata: {extend_group: [talk]}}], talk: [ansible.builtin.ping]}',
    'site.yml': `${PLAY}  module_defaults: {group/acme.tools.all: {data: grouped}}\n  tasks: [ping: ]\n`,
  });
  expect(results[0].result.get('ping')).toBe('grouped');
});

test('facts from a host cannot say how to connect or become', () => {
  const names = (text) => text.split(' ').map((name) => `ansible_${name}`);
  const hostile = names(
    'connection host user port ssh_common_args ssh_executable become_exe sudo_pass python_interpreter shell_type ' +
      'netconf_ssh_config netconf_host_key_checking terminal_initial_answer terminal_stdout_re enable_pass command_timeout',
  );
  const harmless = names(
    'hostname user_id local python ssh_host_key_ed25519_public docker_gwbridge docker0 distribution net_hostname network_resources',
  );
  expect([hostile.every(controlsConnection), harmless.some(controlsConnection)]).toEqual([true, false]);
});

test('debug refuses to evaluate an expression that a host supplied', async () => {
  const { cwd, lines } = await play({
    payload: "lookup('pipe', 'touch evaluated')",
    'site.yml': `${PLAY}  tasks:\n    - {command: cat payload, register: r}\n    - debug: var={{ r.stdout }}\n`,
  });
  expect([lines.at(-1), existsSync(join(cwd, 'evaluated'))]).toEqual(['web1: debug: failed', false]);
});

test('an include refuses conditions that a template put under its apply', async () => {
  const { results, said } = await play({
    'site.yml': `${PLAY}  tasks:
    - command: echo 1 == 1
      register: reply
    - include_tasks: more.yml
      args: "{{ {'apply': {'when': reply.stdout} } }}"
`,
    'more.yml': '- debug:\n',
  });
  expect([results[1].error.code, said]).toEqual(['templated-apply', []]);
});

test("keywords that do nothing on an import or in a role's meta are warned of", async () => {
  const { warnings } = await play({
    'site.yml': `${PLAY}  tasks:\n    - import_role: name=app\n      changed_when: false\n`,
    'roles/app/meta/main.yml': 'dependancies: [base]\n',
  });
  expect(warnings.map(({ summary, hint }) => `${summary}: ${hint}`)).toEqual([
    '"changed_when" has no effect on import_role: put it on the imported tasks',
    `"dependancies" has no effect in a role's meta/main.yml: did you mean "dependencies"?`,
  ]);
});

test('timeout ends the command on the host', async () => {
  const pid = await withEnoughSeconds(async (seconds) => {
    const { cwd, results } = await play({
      'site.yml': `${PLAY}  tasks:\n    - {shell: echo $$ >new; mv new pid; exec sleep 600, timeout: ${seconds}}\n`,
    });
    expect(results[0].result.get('timedout').get('period')).toBe(seconds);
    return Number(readFileSync(join(cwd, 'pid'), 'utf8'));
  });
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test('a detached command outlives the run, and a later run reads its result', async () => {
  const job = 'until [ -e go ]; do sleep 0.05; done; echo late';
  const first = await play(
    { 'site.yml': `${PLAY}  tasks:\n    - {shell: '${job}', async: 60, poll: 0}\n` },
    { settings: { asyncDir: 'jobs' } },
  );
  const jid = first.results[0].result.get('ansible_job_id');
  const site = `${PLAY}  tasks:
    - file: {path: ${first.cwd}/go, state: touch}
    - {async_status: {jid: ${jid}}, register: r, until: r.finished, retries: 600, delay: 0.05}
    - debug: msg={{ r.stdout }}
`;
  expect((await play({ 'site.yml': site }, { settings: { asyncDir: join(first.cwd, 'jobs') } })).said).toEqual([
    'late',
  ]);
});

const waitFor = (file) => `until [ -e ${file} ]; do sleep 0.02; done`;

test('under the free strategy a slow host holds no other back', async () => {
  const site = `${PLAY}  strategy: free
  tasks:
    - {shell: '${waitFor('done-fast')}', when: inventory_hostname == 'slow', timeout: 60}
    - command: touch done-{{ inventory_hostname }}
`;
  expect((await play({ 'site.yml': site }, { hosts: 'slow,fast', settings: { forks: 2 } })).exitCode).toBe(0);
});

test('under host_pinned a host starts when another has finished', async () => {
  const site = `${PLAY}  strategy: host_pinned\n  tasks: [{name: one, ping: }, {name: two, ping: }]\n`;
  expect((await play({ 'site.yml': site }, { hosts: 'a,b' })).lines).toEqual([
    'a: one: ok',
    'a: two: ok',
    'b: one: ok',
    'b: two: ok',
  ]);
});

test('hosts that include one file share one load of it', async () => {
  const files = {
    'site.yml': `${PLAY}  tasks:\n    - {include_tasks: a.yml, loop: ["{{ inventory_hostname }}"]}\n`,
    'a.yml': '- ping:',
  };
  const { results } = await play(files, { hosts: 'a,b,c' });
  const sources = results.filter(({ task }) => task.action === 'ping').map(({ task }) => task.span.file);
  expect([sources.length, new Set(sources).size]).toEqual([3, 1]);
});

test('every host is in one batch and one slice, and the slices are about even', () => {
  const hosts = Array.from({ length: 1000 }, (_, i) => `web${i}`);
  expect(splitIntoBatches(hosts, [1, '10%', 333], undefined).map(({ length }) => length)).toEqual([
    1, 100, 333, 333, 233,
  ]);
  const slices = [1, 2, 3, 4].map((index) => hosts.filter((name) => isInSlice(name, { index, count: 4 })));
  expect(slices.flat().sort()).toEqual(hosts.toSorted());
  expect(Math.min(...slices.map(({ length }) => length))).toBeGreaterThan(200);
});
