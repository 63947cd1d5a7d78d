import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli, scratch } from '../support/cli.ts';
import { play } from './support.ts';

const say = (msg, more) => ({ debug: { msg }, ...more });
const failIf = (when, more) => ({ fail: null, when, ...more });
const COUNT = { set_fact: { n: '{{ (n | default(0)) + 1 }}' } };
const site = (tasks, more) => JSON.stringify([{ hosts: 'all', gather_facts: false, tasks, ...more }]);
const run = (tasks, { files, keywords, ...options } = {}) =>
  play({ 'site.yml': site(tasks, keywords), ...files }, options);
const recapOf = ({ stats }, host = 'web1') => stats.hosts.get(host);
const TWO = { hosts: 'a,b' };

describe('a block with a loop', () => {
  test('keeps hosts in lockstep, each with its own items', async () => {
    const items = "{{ {'a': ['x', 'y'], 'b': ['z']}[inventory_hostname] }}";
    const block = [say('1{{ inventory_hostname }}{{ item }}'), say('2{{ inventory_hostname }}{{ item }}')];
    const { said } = await run([{ loop: items, block }, say('end {{ item is defined }}')], TWO);
    expect(said).toEqual(['1ax', '1bz', '2ax', '2bz', '1ay', '2ay', 'end False', 'end False']);
  });

  test('has a rescue and an always for each round', async () => {
    const block = [failIf('item == 2'), say('did {{ item }}')];
    const ran = await run([{ loop: [1, 2, 3], block, rescue: [say('saved {{ item }}')], always: [say('last')] }]);
    expect(ran.said).toEqual(['did 1', 'last', 'saved 2', 'last', 'did 3', 'last']);
    expect(recapOf(ran)).toMatchObject({ ok: 9, rescued: 1, failed: 0, skipped: 2 });
  });

  test('stops at a failure that nothing takes', async () => {
    const ran = await run([{ loop: [1, 2, 3], block: [failIf('item == 2')], always: [say('{{ item }}')] }, say('on')]);
    expect([ran.said, ran.exitCode]).toEqual([[1, 2], 2]);
  });

  test('nests, and reaches includes and roles', async () => {
    const files = {
      'more.yml': JSON.stringify([say('file {{ outer }}{{ item }}')]),
      'roles/r/tasks/main.yml': JSON.stringify([say('role {{ outer }}{{ item }}')]),
    };
    const inner = [{ include_tasks: 'more.yml', vars: { outer: '!' } }, { import_role: { name: 'r' } }];
    const block = [{ with_items: [[1, 2]], block: inner }];
    const { said } = await run([{ loop: ['a', 'b'], loop_control: { loop_var: 'outer' }, block }], { files });
    expect(said.join()).toBe('file !1,role a1,file !2,role a2,file !1,role b1,file !2,role b2');
  });

  test('takes all of loop_control', async () => {
    const loop_control = { index_var: 'i', extended: true, label: '<{{ item }}>', break_when: 'i == 1', pause: 0.01 };
    const ran = await run([
      { loop: ['a', 'b', 'c'], loop_control, block: [say('{{ i }}{{ ansible_loop.nextitem }}')] },
    ]);
    expect(ran.said).toEqual(['0b', '1c']);
    expect(ran.events.filter(({ type }) => type === 'item-result').map(({ label }) => label)).toEqual(['<a>', '<b>']);
  });

  test('gives every task of every round an id of its own, the same in each run', async () => {
    const ids = async () => {
      const { results } = await run([{ loop: [1, 1], block: [{ loop: [1, 1], block: [say('x')] }] }]);
      return results.map(({ task }) => task.id);
    };
    expect([new Set(await ids()).size, await ids()]).toEqual([10, await ids()]);
  });

  test("leaves a host's text as text, and hides items under no_log", async () => {
    const read = { command: { argv: ['printf', '%s', '{', '{ 6 * 7 }', '}'] }, register: 'out' };
    const shown = await run([read, { loop: ['{{ out.stdout }}'], block: [say('{{ item }}')] }]);
    expect(shown.said).toEqual(['{{ 6 * 7 }}']);
    const loop = ["{{ 'hun' ~ 'ter2' }}"];
    const { events } = await run([{ loop, no_log: true, block: [say('{{ item }}')] }]);
    const asText = (_, value) => (value instanceof Map ? [...value] : value);
    expect(JSON.stringify(events, asText)).not.toContain('hunter2');
  });

  test.each([
    [{ loop: [] }, 'skipped'],
    [{ loop: '{{ missing }}', when: 'missing is defined' }, 'skipped'],
    [{ loop: '{{ missing }}' }, 'failed'],
    [{ loop: 'text' }, 'failed'],
  ])('%j is %s', async (keywords, status) => {
    expect((await run([{ name: 'each', ...keywords, block: [say('x')] }])).lines).toEqual([`web1: each: ${status}`]);
  });

  test("gives a delegate the item of the task's host", async () => {
    const vars = { ansible_user: 'u-{{ item }}' };
    const seen = '{{ (ansible_delegated_vars.values() | first).ansible_user }}';
    const block = ['b', 'localhost'].map((delegate_to) => say(seen, { delegate_to }));
    const { said } = await run([{ loop: ['{{ inventory_hostname }}'], vars, block }], TWO);
    expect(said.sort()).toEqual(['u-a', 'u-a', 'u-b', 'u-b']);
  });

  test('starts once for all hosts when it has no items', async () => {
    const { events, lines } = await run([{ name: 'each', loop: [], block: [say('x')] }], TWO);
    expect([events.filter(({ type }) => type === 'task-start').length, lines.length]).toEqual([1, 2]);
  });

  test('spares a host with fewer items when a fatal error is rescued in a later round', async () => {
    const loop = "{{ [1] if inventory_hostname == 'a' else [1, 2] }}";
    const rescue = [say('saved {{ inventory_hostname }}')];
    const ran = await run([{ loop, any_errors_fatal: true, block: [failIf('item == 2')], rescue }, say('end')], TWO);
    expect(ran.said).toEqual(['saved b', 'end', 'end']);
  });

  test('follows tags and the free strategy', async () => {
    const block = [say('{{ item }}', { tags: 'chosen' }), say('other')];
    const { said } = await run([{ loop: [1, 2], block }], { ...TWO, tags: ['chosen'], keywords: { strategy: 'free' } });
    expect(said.sort()).toEqual([1, 1, 2, 2]);
  });

  test('is read ahead through its rounds', async () => {
    const block = [{ copy: { dest: '{{ item }}', content: 'x' } }];
    const trips = async (loop) => (await run([{ loop, block }], { files: { a: 'x', b: 'x', c: 'x' } })).roundTrips;
    expect(await trips(['a', 'b', 'c', 'a', 'b', 'c'])).toBe(await trips(['a', 'b', 'c']));
  });
});

describe('a block with retries', () => {
  const retried = (keywords, block, more) => ({ name: 'try', delay: 0, ...keywords, block, ...more });

  test('runs again until its condition holds, each host as often as it needs', async () => {
    const until = "n == (3 if inventory_hostname == 'a' else 1)";
    const ran = await run([retried({ until }, [COUNT, say('{{ inventory_hostname }}{{ n }}')]), say('end')], TWO);
    expect(ran.said).toEqual(['a1', 'b1', 'a2', 'a3', 'end', 'end']);
    expect(ran.events.filter(({ type }) => type === 'retry').map(({ retriesLeft }) => retriesLeft)).toEqual([3, 2]);
  });

  test('keeps a host that failed in lockstep with one whose condition was false', async () => {
    const block = [COUNT, say('{{ inventory_hostname }}{{ n }}'), failIf("n == 1 and inventory_hostname == 'b'")];
    const ran = await run([retried({ until: 'n == 2' }, block)], TWO);
    const starts = ran.events.filter(({ type }) => type === 'task-start');
    expect(starts.map(({ hosts }) => hosts.join(''))).toEqual(Array(6).fill('ab'));
    expect(recapOf(ran, 'b')).toMatchObject({ rescued: 1, failed: 0 });
  });

  test('fails when they run out, and its tasks do not inherit them', async () => {
    const ran = await run([retried({ retries: 2 }, [COUNT, { command: 'false' }], { always: [say('{{ n }}')] })]);
    expect([ran.said, ran.exitCode]).toEqual([[1, 2, 3], 2]);
    expect(ran.events.filter(({ type }) => type === 'retry')).toHaveLength(2);
  });

  test('leaves a condition that stays false to the rescue around it', async () => {
    const inner = retried({ until: false, retries: 1 }, [COUNT], { rescue: [say('own')] });
    const { said } = await run([{ block: [inner], rescue: [say('{{ n }}: {{ ansible_failed_result.msg }}')] }]);
    expect(said).toEqual([`2: the block's "until" is still false after 2 attempts`]);
  });

  test('has them for each item', async () => {
    const keywords = { loop: [0, 2], retries: '{{ item }}', until: false, ignore_errors: true };
    expect((await run([retried(keywords, [say('{{ item }}')])])).said).toEqual([0, 2, 2, 2]);
  });

  test.each([{ run_once: true }, { any_errors_fatal: true }])('takes every host along after %j', async (keywords) => {
    const block = [COUNT, failIf("n == 1 and inventory_hostname == 'a'", keywords)];
    const ran = await run([retried({ retries: 1 }, block), say('{{ n }}')], TWO);
    expect([ran.said, ran.exitCode]).toEqual([[2, 2], 0]);
  });

  test.each([{ run_once: true }, { any_errors_fatal: true }])('spares a host that is done after %j', async (more) => {
    const tasks = (retries) => [
      retried({ until: "inventory_hostname == 'a' or n == 3", retries }, [COUNT, failIf('n == 2', more)]),
      say('{{ inventory_hostname }}{{ n }}'),
    ];
    expect((await run(tasks(2), TWO)).said).toEqual(['a1', 'b3']);
    expect((await run(tasks(1), TWO)).said).toEqual([]);
  });

  test('does not retry the others when a host is fatally unreachable', async () => {
    const vars = {
      ansible_connection: "{{ 'openssh' if inventory_hostname == 'a' else 'local' }}",
      ansible_ssh_executable: '/bin/false',
    };
    const block = [COUNT, { command: 'true', vars, any_errors_fatal: true }];
    const ran = await run(
      [{ block: [retried({ retries: 2 }, block), say('on')], rescue: [say('saved {{ n }}')] }],
      TWO,
    );
    expect(ran.said).toEqual(['saved 1']);
  });

  test("runs a role's dependency again, unless it ran before the round", async () => {
    const files = {
      'roles/r/meta/main.yml': 'dependencies: [base]',
      'roles/base/tasks/main.yml': JSON.stringify([COUNT, failIf('n == 1'), say('base {{ item }}')]),
    };
    const block = [{ import_role: { name: 'r' } }, say('{{ item }}'), COUNT, failIf('n == 4')];
    expect((await run([retried({ loop: [1, 2], retries: 1 }, block)], { files })).said).toEqual(['base 1', 1, 2, 2]);
    const include = [{ include_role: { name: 'r' }, vars: { item: 'again' } }];
    expect((await run([{ block: include, rescue: include }, ...include], { files })).said).toEqual(['base again']);
  });

  test('does not judge tasks that were skipped', async () => {
    const block = [{ command: 'true', register: 'out' }];
    expect((await run([retried({ until: 'out.missing', when: false }, block)])).exitCode).toBe(0);
    expect((await run([retried({ until: 'out.missing' }, block)], { check: true })).exitCode).toBe(0);
    expect((await run([retried({ until: 'out.missing' }, block)])).exitCode).toBe(2);
  });

  test('works in a file that a handler includes', async () => {
    const files = { 'again.yml': JSON.stringify([retried({ until: 'n == 2' }, [COUNT, say('{{ n }}')])]) };
    const keywords = { handlers: [{ name: 'h', include_tasks: 'again.yml' }] };
    expect((await run([{ command: 'true', notify: 'h' }], { files, keywords })).said).toEqual([1, 2]);
  });
});

describe('what is refused', () => {
  const block = [say('one', { name: 'one' }), say('two', { name: 'two' })];
  test.each([
    [[{ delay: 1, block }], {}, '"delay" needs "until" or "retries"'],
    [[{ loop_control: { loop_var: 'x' }, block }], {}, '"loop_control" needs "loop"'],
    [[{ loop: [1], register: 'x', block }], {}, '"register" is not a keyword of a block'],
    [[{ with_nothing: [1], block }], {}, 'no lookup named "nothing"'],
    [[], { keywords: { handlers: [{ loop: [1], block }] } }, 'among handlers, a block cannot be repeated'],
    [[{ loop: [1], block }], { startAtTask: 'two' }, 'in the middle of a repeated block'],
  ])('%j %j', async (tasks, options, message) => {
    const { error, results } = await run(tasks, options);
    expect([error?.message, results]).toEqual([expect.stringContaining(message), []]);
  });

  test.each(['each', 'one'])('but a run can start at "%s"', async (startAtTask) => {
    const { said } = await run([say('before'), { name: 'each', loop: [1, 2], block }], { startAtTask });
    expect(said).toEqual(['one', 'two', 'one', 'two']);
  });
});

test('--preflight notes that Ansible would refuse it, and the run shows each round', async () => {
  const block = [{ name: 'write', shell: 'echo {{ item }} >>log' }];
  const cwd = scratch({ 'site.yml': site([{ name: 'each', loop: ['x', 'y'], block }]) });
  const playbook = (...flags) => cli(['fettle-playbook', '-i', 'web1,', '-c', 'local', 'site.yml', ...flags], { cwd });
  const checked = await playbook('--preflight');
  expect([checked.rc, checked.stdout + checked.stderr]).toEqual([0, expect.stringContaining('Ansible would refuse')]);
  expect((await playbook()).stdout.match(/^(TASK \[\w+\]|ok: .*|changed: .*)/gm)).toEqual([
    ...['TASK [each]', 'ok: [web1] => (item=x)', 'TASK [write]', 'changed: [web1]'],
    ...['TASK [each]', 'ok: [web1] => (item=y)', 'TASK [write]', 'changed: [web1]'],
  ]);
  expect(readFileSync(join(cwd, 'log'), 'utf8')).toBe('x\ny\n');
});
