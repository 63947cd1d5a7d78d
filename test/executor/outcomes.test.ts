import { expect, onTestFinished, test, vi } from 'vitest';
import { TaskExecutor } from '../../src/executor/task/task-executor.ts';
import { PyDateTime } from '../../src/values/dates/datetime.ts';
import { Template } from '../../src/values/deferred.ts';
import { Float } from '../../src/values/value.ts';
import { PLAY, play } from './support.ts';

/** The kinds of value that JSON lacks. Any other class, and any function, is refused. */
const KINDS = {
  dict: [Map, (dict) => [...dict], (entries) => new Map(entries)],
  float: [Float, ({ value }) => value, (value) => new Float(value)],
  time: [PyDateTime, (time) => ({ ...time }), (fields) => Object.assign(Object.create(PyDateTime.prototype), fields)],
  template: [Template, ({ source, span }) => [source, span], ([source, span]) => new Template(source, span)],
};

function serialise(outcome) {
  return JSON.stringify(outcome, (_, value) => {
    if (typeof value === 'bigint') return { $big: String(value) };
    const kind = Object.keys(KINDS).find((name) => value instanceof KINDS[name][0]);
    if (kind) return { $kind: kind, data: KINDS[kind][1](value) };
    const isPlain = Object(value) !== value || [Object, Array].includes(value.constructor);
    if (!isPlain) throw new Error(`an outcome holds a ${value.constructor.name}`);
    return value;
  });
}

const revive = (text) =>
  JSON.parse(text, (_, value) => (value?.$big ? BigInt(value.$big) : (KINDS[value?.$kind]?.[2](value.data) ?? value)));

const FILES = {
  'site.yml': `${PLAY}  handlers: [{name: restart, command: 'true'}]
  tasks:
    - {command: echo one, register: echoed, notify: restart}
    - {copy: {dest: "{{ inventory_hostname }}.txt", content: new}, diff: true}
    - set_fact: {ratio: 1.0, huge: "{{ 2 ** 70 }}", moment: "{{ '2020-01-02 03:04:05' | to_datetime }}"}
    - {set_fact: {grown: "{{ grown | default(range(200) | list) + [item] }}"}, loop: [a, b, c], register: growth}
    - {set_fact: {lent: "{{ inventory_hostname }}"}, delegate_to: localhost, delegate_facts: true, run_once: true}
    - {setup: {gather_subset: ['!all', '!min', platform]}}
    - include_vars: vars.yml
    - {add_host: {name: "{{ item }}", groups: added, colour: red}, loop: [new1, new2]}
    - group_by: {key: "by_{{ inventory_hostname }}", parents: sorted}
    - meta: refresh_inventory
    - {set_stats: {data: {count: 2}}}
    - {set_stats: {data: {own: [1]}, per_host: true}}
    - include_tasks: {file: part.yml, apply: {when: item != 2, vars: {late: "{{ item * 10 }}"}}}
      loop: [1, 2, 3]
    - include_role: {name: app}
    - {debug: , when: false, register: skipped}
    - {command: /no/such/program, no_log: true, ignore_errors: true}
    - {command: 'false', retries: 1, delay: 0, until: false, failed_when: false, register: excused}
    - block: [{fail: {msg: broken}, when: inventory_hostname == 'web2'}]
      rescue: [{set_fact: {why: "{{ ansible_failed_result.msg }}"}}]
    - {ping: , vars: {ansible_connection: absent}, when: inventory_hostname == 'web1', ignore_errors: true}
    - name: look
      debug:
        msg:
          - "{{ [echoed.stdout_lines, ratio, huge, moment.year, grown[-4:], skipped.skipped, excused.attempts] | string }}"
          - "{{ [growth.results[1].ansible_facts.grown[-1], hostvars.localhost.lent, ansible_system, live] }}"
          - "{{ [groups.added, hostvars.new2.colour, groups.sorted, from_part, from_role, why | default('')] }}"
    - {fail: , when: inventory_hostname == 'web1'}
`,
  'vars.yml': 'live: "{{ inventory_hostname | upper }}"',
  'part.yml': '- set_fact: {from_part: "{{ from_part | default([]) + [late] }}"}',
  'roles/app/tasks/main.yml': '- set_fact: {from_role: true}',
};

test('outcomes that were written out and read back do the same to a run as the tasks did', async () => {
  const written = new Map();
  const keyOf = ({ job }) => `${job.task.id} ${job.host.name}`;
  const { run } = TaskExecutor.prototype;
  const spy = vi.spyOn(TaskExecutor.prototype, 'run');
  onTestFinished(() => spy.mockRestore());

  spy.mockImplementation(async function () {
    const outcome = await run.call(this);
    written.set(keyOf(this), serialise(outcome));
    return outcome;
  });
  const real = await play(FILES, { hosts: 'web1,web2' });
  expect(real.error).toBeUndefined();
  expect(real.said.at(-1)).toEqual([
    "[['one'], 1.0, 1180591620717411303424, 2020, [199, 'a', 'b', 'c'], True, 1]",
    ['b', 'web1', expect.any(String), 'WEB2'],
    [['new1', 'new2'], 'red', ['web1', 'web2'], [10, 30], true, 'broken'],
  ]);

  // Only the task that looks at what the others left is run again.
  spy.mockImplementation(async function () {
    return this.job.info.name === 'look' ? run.call(this) : revive(written.get(keyOf(this)));
  });
  const replayed = await play(FILES, { hosts: 'web1,web2' });
  const effectOf = ({ exitCode, stats, results, events }) => ({
    exitCode,
    stats,
    results: results.map(({ task, ...shown }) => serialise({ id: task.id, ...shown })),
    notified: events.filter(({ type }) => type === 'notify'),
  });
  expect(effectOf(replayed)).toEqual(effectOf(real));
  expect([real.exitCode, real.stats.custom.size, real.lines.at(-1)]).toEqual([2, 3, 'web2: restart: changed']);
  expect(replayed.roundTrips).toBe(0);
});

test('printing ansible_facts does not make facts of it, which would hide newer ones', async () => {
  const { said } = await play({
    'library/numbered': '#!/bin/sh\n. "$1"; echo "{\\"ansible_facts\\": {\\"ansible_number\\": $n}}"',
    'site.yml': `${PLAY}  tasks: [numbered: n=1, debug: var=ansible_facts, numbered: n=2, debug: 'msg={{ ansible_facts.number }}']`,
  });
  expect(said.at(-1)).toBe(2);
});
