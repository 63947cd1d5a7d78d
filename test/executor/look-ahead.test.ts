import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { toPlain } from 'fettle';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { scratch } from '../support/cli.ts';
import { PLAY, play } from './support.ts';

const FILES = { a: 'a\n', b: 'b\n', c: 'c\n' };
const kept = (name) => ({ copy: { dest: name, content: `${name}\n` } });
const unchanged = (task) => ({ ...task, changed_when: false });
const site = (tasks) => `${PLAY}  tasks: ${JSON.stringify([{ ping: null }, ...tasks])}`;

/** The scout cannot tell that the host ends here. */
const END = [
  { stat: { path: 'a' }, register: 'found' },
  { meta: 'end_host', when: 'found.stat.exists' },
];

let seconds;
// What was read expires with time, which must not depend on the machine's load.
beforeEach(() => {
  seconds = process.uptime();
  const clock = vi.spyOn(process, 'uptime').mockImplementation(() => seconds);
  return () => clock.mockRestore();
});

/** `roundTrips` leaves out the `ping` that starts the session. */
async function run(tasks, files = {}, options = {}) {
  const ran = await play({ ...FILES, ...files, 'site.yml': site(tasks) }, options);
  if (ran.error) throw ran.error;
  const statuses = ran.results.slice(1).map(({ status }) => status);
  return { ...ran, roundTrips: ran.roundTrips - 1, statuses: statuses.join(' ') };
}

describe('a converged stretch of tasks', () => {
  const files = {
    'name.j2': '{{ name }}\n',
    'vars.yml': 'name: c',
    'tasks.yml': JSON.stringify([kept('{{ item | default("b") }}')]),
    'roles/one/tasks/main.yml': JSON.stringify([kept('{{ own }}')]),
    'roles/one/defaults/main.yml': 'own: c',
  };
  const status = { stat: { path: 'b' }, register: 'found' };
  test.each([
    ['of files', 1, [kept('a'), { file: { path: 'b' } }, { lineinfile: { path: 'c', line: 'c' } }, status]],
    ['through variables', 1, [kept('a'), { set_fact: { name: 'b' } }, { template: { src: 'name.j2', dest: 'b' } }]],
    ['through a file of variables', 1, [kept('a'), { include_vars: 'vars.yml' }, kept('{{ name }}')]],
    ['through includes', 1, [kept('a'), { include_tasks: 'tasks.yml', loop: ['b', 'c'] }]],
    ['through a role', 1, [kept('a'), { include_role: { name: 'one' } }, kept('b')]],
    ['through a pure lookup', 1, [kept('a'), { ...kept('{{ item }}'), with_items: ['b', 'c'] }]],
    ['past a skipped command', 1, [kept('a'), { command: 'true', when: false }, kept('b')]],
    ['in two environments', 1, [kept('a'), { ...kept('b'), environment: { NAME: 'value' } }]],
    ['that depend on a read', 2, [status, { ...kept('a'), when: 'found.stat.exists' }, kept('{{ found.stat.path }}')]],
    ['with a command between', 3, [kept('a'), kept('b'), unchanged({ command: 'true' }), kept('b'), kept('c')]],
  ])('%s takes %i round trips', async (_, roundTrips, tasks) => {
    // Under test, the first use of a plugin waits for its import.
    await run(tasks, files);
    const ran = await run(tasks, files);
    expect([ran.statuses, ran.roundTrips]).toEqual([expect.not.stringMatching(/changed|failed/), roundTrips]);
  });

  test('takes one for each task when the setting is off', async () => {
    expect((await run(['a', 'b', 'c'].map(kept), {}, { settings: { readAhead: false } })).roundTrips).toBe(3);
  });
});

describe('what was read ahead is void', () => {
  // The scout cannot tell that such a task will run, and so reads past it.
  const surprise = (task) => [
    { stat: { path: 'a' }, register: 'found' },
    { ...task, when: 'found.stat.exists' },
    kept('b'),
  ];

  test.each([
    ['a step', { copy: { dest: 'b', content: 'other' } }],
    ['a command that says it changed nothing', unchanged({ shell: 'echo other >b' })],
    ['a lookup with effects', { debug: { msg: "{{ lookup('pipe', 'echo other >b') }}" } }],
  ])('after %s', async (_, task) => {
    expect((await run(surprise(task))).statuses).toMatch(/ changed$/);
  });

  test("after another host's change", async () => {
    const [status, change] = surprise({ shell: 'echo other >b' });
    const tasks = [status, { block: [change], when: "inventory_hostname == 'web2'" }, kept('b')];
    const { lines } = await run(tasks, {}, { hosts: 'web1,web2' });
    expect(lines.slice(-2)).toEqual(['web1: copy: changed', 'web2: copy: ok']);
  });

  test('also where it is an entry of hostvars', async () => {
    const files = { 'host_vars/web1.yml': `name: "{{ lookup('file', 'c') }}"` };
    const change = { shell: 'echo b >c', when: "inventory_hostname == 'web2'" };
    const { results } = await run([kept('a'), change, { file: { path: '{{ hostvars.web1.name }}' } }], files, {
      hosts: 'web1,web2',
    });
    expect(results.at(-1).result.get('path')).toBe('b');
  });

  test("also where it is an entry of hostvars, within a task's loop", async () => {
    const files = { 'host_vars/web1.yml': `text: "{{ lookup('file', 'a') }}"` };
    const line = "{{ 'new' if item == 1 else hostvars.web1.text | length }}";
    const { cwd } = await run([{ lineinfile: { path: 'a', line }, loop: [1, 2] }], files);
    expect(readFileSync(join(cwd, 'a'), 'utf8')).toBe('a\nnew\n5\n');
  });

  test('after two seconds', async () => {
    const cwdOf = ({ task }) => join(task.span.file.path, '..');
    const statuses = [];
    const onEvent = (event) => {
      if (event.type !== 'result' || statuses.push(event.status) !== 2) return;
      execFileSync('sh', ['-c', 'echo other >b'], { cwd: cwdOf(event) });
      seconds += 2.1;
    };
    await run([kept('a'), kept('b')], {}, { onEvent });
    expect(statuses).toEqual(['ok', 'ok', 'changed']);
  });
});

describe('looking ahead', () => {
  test('runs no lookup with effects', async () => {
    const { cwd } = await run([kept('a'), { file: { path: "{{ lookup('pipe', 'echo once >>log; echo b') }}" } }]);
    expect(readFileSync(join(cwd, 'log'), 'utf8')).toBe('once\n');
  });

  test('prints and fails nothing for tasks that are never reached', async () => {
    const never = [{ include_tasks: 'twice.yml' }, { include_tasks: 'missing.yml' }, kept('{{ 1 / 0 }}')];
    const ran = await run([...END, ...never], { 'twice.yml': '- {debug: , name: one, name: two}' });
    expect([ran.exitCode, ran.warnings]).toEqual([0, []]);
  });

  test('tries a login that fails once for each task', async () => {
    const become = { become: true, become_user: 'nobody', become_exe: 'sh ./sudo', ignore_errors: true };
    const tasks = ['a', 'b', 'c'].map((src) => ({ slurp: { src }, ...become }));
    const { cwd } = await run(tasks, { sudo: 'printf x >>tries; exit 1' });
    expect(readFileSync(join(cwd, 'tries'), 'utf8')).toBe('xxx');
  });

  test.runIf(process.platform === 'linux')('sums a large source once for all hosts', async () => {
    const large = Buffer.alloc(32 << 20);
    const checksum = createHash('sha1').update(large).digest('hex');
    const src = join(scratch({ large }), 'large');
    const bytesRead = () => Number(/rchar: (\d+)/.exec(readFileSync('/proc/self/io', 'utf8'))[1]);
    const before = bytesRead();
    await run([kept('a'), { copy: { src, dest: 'new', checksum }, check_mode: true }], {}, { hosts: 'web1,web2,web3' });
    expect(Math.floor((bytesRead() - before) / large.length)).toBe(1);
  });

  test('opens no login for a task that is never reached', async () => {
    const sudo = '#!/bin/sh\ntouch asked; exit 1\n';
    const other = { ...kept('b'), become: true, become_user: 'nobody', become_exe: 'sh ./sudo' };
    const { cwd, exitCode } = await run([...END, other], { sudo });
    expect([exitCode, existsSync(join(cwd, 'asked'))]).toEqual([0, false]);
    expect(existsSync(join((await run([other], { sudo })).cwd, 'asked'))).toBe(true);
  });
});

describe('a task that is never reached', () => {
  const NOISY = "import { writeFileSync } from 'node:fs'; writeFileSync(new URL('../loaded', import.meta.url), '');";
  test.each([
    ['connection_plugins', { ...kept('b'), connection: 'mine' }],
    ['become_plugins', { ...kept('b'), become: true, become_method: 'mine' }],
    ['shell_plugins', { ...kept('b'), vars: { ansible_shell_type: 'mine' } }],
    ['library', { package: { name: 'b', use: 'mine' } }],
  ])('loads nothing from %s', async (folder, task) => {
    const isLoaded = async (tasks) =>
      existsSync(join((await run(tasks, { [`${folder}/mine.mjs`]: NOISY })).cwd, 'loaded'));
    expect([await isLoaded([...END, task]), await isLoaded([task])]).toEqual([false, true]);
  });

  test('hashes no password', async () => {
    const endless = "{{ 'text' | password_hash('sha512', rounds=999999999) }}";
    expect((await run([...END, { copy: { dest: 'b', content: endless } }])).statuses).toBe('ok');
  });

  test('has no password of its variables masked', async () => {
    const tasks = [END[0], { command: 'echo wonderful', when: 'found.stat.exists' }, END[1], { include_vars: 'v.yml' }];
    const { results } = await run(tasks, { 'v.yml': 'ansible_password: wonderful' });
    expect(results[2].result.get('stdout')).toBe('wonderful');
  });

  test("gives no warning about its delegate's variables", async () => {
    const files = { 'host_vars/other.yml': '{one: 1, one: 2}' };
    const task = { ...kept('b'), delegate_to: 'other' };
    expect([(await run([...END, task], files)).warnings, (await run([task], files)).warnings]).toMatchObject([
      [],
      [{}],
    ]);
  });

  test('fetches no large file', async () => {
    const tasks = [{ shell: 'dd of=large bs=1 seek=300000000 count=0' }, ...END, { slurp: { src: 'large' } }];
    // With too much output the session would end, and each read would take a round trip of its own.
    const { statuses, roundTrips } = await run([...tasks.slice(0, 2), kept('b'), ...tasks.slice(2)]);
    expect([statuses, roundTrips]).toEqual(['changed ok ok', 2]);
  });

  test("does not change the atime that an earlier task's stat gives", async () => {
    const { results, cwd } = await run([{ command: 'touch -a -t 200101010000 a' }, ...END, { slurp: { src: 'a' } }]);
    expect(Number(toPlain(results[2].result).stat.atime)).toBeLessThan(statSync(join(cwd, 'b')).mtimeMs / 1000 - 1e6);
  });
});

describe('a guess that goes wrong', () => {
  /** Its read runs `code` on the host. */
  const reading = (code) => [
    { shell: `mkdir bin; printf '#!/bin/sh\\n%s\\n' '${code}' >bin/getent; chmod +x bin/getent` },
    END[0],
    kept('b'),
    kept('c'),
    END[1],
    { getent: { database: 'passwd' }, environment: { PATH: `bin:${process.env.PATH}` } },
  ];
  const until = (check) => vi.waitFor(check, { timeout: 30_000, interval: 20 });
  const hanging = (pidFile) => reading(`echo $$ >${pidFile}; exec sleep 600`);
  const pidIn = (file) => until(() => Number(/^\d+\n/.exec(readFileSync(file, 'utf8'))[0]));
  const ended = (pid) =>
    until(() => expect(spawnSync('ps', ['-o', 'stat=', '-p', `${pid}`]).stdout.toString()).toMatch(/^(Z|$)/));

  test('fails only the task that made it', async () => {
    const { statuses } = await run([kept('a'), kept('b'), { file: { path: 'c\0' } }]);
    expect(statuses).toBe('ok ok failed');
  });

  test('does not wait for what the task in its turn is finding out', async () => {
    const probe = { check_mode: true, ignore_errors: true, loop: ['fettle-absent-1', 'fettle-absent-2'] };
    const tasks = [{ service: { name: '{{ item }}', enabled: true }, ...probe }, kept('a')];
    expect((await run(tasks)).statuses).toMatch(/^\w+ ok$/);
  });

  test('may end the session', async () => {
    expect((await run(reading('kill -KILL $PPID'))).statuses).toBe('changed ok ok ok');
  });

  test('is stopped after ten seconds', async () => {
    const pidFile = join(scratch({}), 'pid');
    const timers = vi.spyOn(globalThis, 'setTimeout');
    onTestFinished(() => timers.mockRestore());
    const running = run(hanging(pidFile));
    const pid = await pidIn(pidFile);
    timers.mock.calls.findLast(([, ms]) => ms === 10_000)[0]();
    expect((await running).statuses).toBe('changed ok ok ok');
    await ended(pid);
  });

  test('is stopped by an interrupt', async () => {
    const pidFile = join(scratch({}), 'pid');
    const interrupt = new AbortController();
    const running = play({ ...FILES, 'site.yml': site(hanging(pidFile)) }, { signal: interrupt.signal });
    const pid = await pidIn(pidFile);
    interrupt.abort();
    expect((await running).lines).toEqual(['web1: ping: ok', 'web1: shell: changed']);
    await ended(pid);
  });
});

describe("an included role's plugins", () => {
  const filter = (name) => `import { defineFilter } from 'fettle/plugin';
export default { ${name}: defineFilter({ doc: 'Its name.', run: () => '${name}' }) };`;
  const files = {
    // A file is searched for a filter only if its text has the name.
    'filter_plugins/outer.mjs': `${filter('outer')} // It has no 'inner'.`,
    'roles/one/filter_plugins/inner.mjs': filter('inner'),
    'roles/one/filter_plugins/upper.mjs': filter('upper'),
  };
  const say = (name) => ({ debug: { msg: `{{ 'a' | ${name} }}` } });

  test('are found by its tasks', async () => {
    const role = { ...files, 'roles/one/tasks/main.yml': JSON.stringify([say('upper'), say('inner')]) };
    const { said } = await run([say('outer'), kept('a'), { include_role: { name: 'one' } }], role);
    expect(said).toEqual(['outer', 'upper', 'inner']);
  });

  test('are found by later tasks', async () => {
    const include = { include_role: { name: 'one' }, when: 'found.stat.exists' };
    const { said } = await run([say('outer'), END[0], include, say('inner')], files);
    expect(said).toEqual(['outer', 'inner']);
  });
});

describe('generated plays on hosts that share a folder', () => {
  const path = fc.constantFrom('a', 'b', 'd', 'd/e', '{{ chosen }}', "{{ 'a' if found.stat.exists else 'b' }}");
  const word = fc.constantFrom('a', 'b', '{{ chosen }}', '{{ inventory_hostname }}');
  const on = (make) => fc.tuple(path, word).map(([place, text]) => make(place, text));
  const action = fc.oneof(
    on((dest, text) => ({ copy: { dest, content: `${text}\n` } })),
    on((path, line) => ({ lineinfile: { path, line } })),
    on((path) => ({ file: { path, state: 'absent' } })),
    on((path) => ({ file: { path } })),
    on((path) => ({ stat: { path }, register: 'found' })),
    on((path) => ({ stat: { path }, register: 'found' })),
    on((src) => ({ slurp: { src } })),
    on((path, text) => unchanged({ shell: `echo ${text} >${path}` })),
    on((path) => unchanged({ shell: `mkdir ${path}` })),
    on((path) => ({ debug: { msg: `{{ lookup('pipe', 'rm -rf ${path.includes('{') ? 'b' : path}') }}` } })),
    on((_, text) => ({ lineinfile: { path: '{{ item }}', line: text }, loop: ['a', 'b', 'a'] })),
    fc.constantFrom('a', 'b', 'd').map((chosen) => ({ set_fact: { chosen } })),
  );
  const when = fc.constantFrom(
    true,
    true,
    'found.stat.exists',
    'not found.stat.exists',
    "inventory_hostname == 'web2'",
  );
  const task = fc.tuple(action, when).map(([action, when]) => ({ ...action, when, ignore_errors: true }));
  const tasks = (maxLength) => fc.array(task, { minLength: 3, maxLength });

  const VARIES = /^(atime|mtime|ctime|inode|start|end|delta|version|src)$/;
  async function story([before, included, after], readAhead) {
    const start = [{ set_fact: { chosen: 'a' } }, { stat: { path: 'a' }, register: 'found' }];
    const all = [...start, ...before, { include_tasks: 'more.yml' }, ...after];
    const options = { hosts: 'web1,web2', diff: true, settings: { readAhead } };
    const { events, cwd, roundTrips } = await run(all, { 'more.yml': JSON.stringify(included) }, options);
    const told = events
      .filter(({ type }) => type !== 'transfer')
      .map(({ type, host, status, result, diffs }) => [type, host, status, result && toPlain(result), diffs]);
    const text = JSON.stringify(told, (key, value) => (VARIES.test(key) ? undefined : value), 1);
    const left = execFileSync('sh', ['-c', "find . | sort; grep -r '' . | sort"], { cwd, encoding: 'utf8' });
    return { told: text.replaceAll(cwd, '.'), left, roundTrips };
  }

  test('end the same with and without reading ahead', async () => {
    let saved = 0;
    const holds = async (parts) => {
      const [ahead, plain] = [await story(parts, true), await story(parts, false)];
      expect([ahead.told, ahead.left]).toEqual([plain.told, plain.left]);
      saved += plain.roundTrips - ahead.roundTrips;
    };
    const numRuns = Number(process.env.PLAYS ?? 12);
    await fc.assert(fc.asyncProperty(fc.tuple(tasks(8), tasks(4), tasks(8)), holds), { seed: 1, numRuns });
    expect(saved).toBeGreaterThan(numRuns);
  }, 3_600_000);
});
