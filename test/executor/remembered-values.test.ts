import { expect, test } from 'vitest';
import { PLAY, play } from './support.ts';

// With one fork, each host's result is recorded before the next host begins.
const hosts = 'a,b,c,';

test("hostvars follows each host's result within a task, also through another host's variable", async () => {
  const { said } = await play(
    {
      'group_vars/all.yml': `
own: "{{ count | default(0) }}"
total: "{{ groups.all | map('extract', hostvars, 'own') | sum }}"`,
      'site.yml': `${PLAY}  tasks:
    - {set_fact: {count: "{{ hostvars.c.total + 1 }}"}, throttle: 1}
    - debug: {msg: "{{ count }}"}`,
    },
    { hosts },
  );
  expect(said).toEqual([1, 2, 4]);
});

test('a lookup in hostvars runs again after any result, and a file is looked at again in the next task', async () => {
  const { said } = await play(
    {
      'group_vars/all.yml': `ticket: "{{ lookup('pipe', 'echo >>count; wc -l <count') | int }}"`,
      'host_vars/b.yml': `is_made: "{{ (playbook_dir ~ '/made') is exists }}"`,
      'site.yml': `${PLAY}  tasks:
    - {set_fact: {mine: "{{ hostvars.c.ticket }}"}, throttle: 1}
    - debug: {msg: "{{ [mine, hostvars.b.is_made] }}"}
    - {command: touch made, register: made, run_once: true, when: not hostvars.b.is_made}
    - {debug: {msg: "{{ hostvars.b.is_made }}"}, run_once: true}`,
    },
    { hosts },
  );
  expect(said).toEqual([[1, false], [2, false], [3, false], true]);
});

test('what is added to a large list or dict is rendered and checked like the rest', async () => {
  const { said, results } = await play({
    'site.yml': `${PLAY}  vars: {lazy: {name: "n{{ item }}"}}
  tasks:
    - set_fact:
        list: "{{ [(item, omit)] + list | default([]) + [lazy, omit] }}"
        dict: "{{ dict | default({}) | combine({item: lazy, 0: (item,), 1: omit}) }}"
      loop: "{{ range(2, 50) | list }}"
      vars: {dict: {}}
    - debug: {msg: "{{ [list | length, list[0], list[-1], list[48], dict | length, dict[0], dict[49], dict[2]] }}"}
    - {set_fact: {list: "{{ list + [missing] }}"}, ignore_errors: true}
    - {set_fact: {dict: "{{ dict | combine({2: [missing]}) }}"}, ignore_errors: true}`,
  });
  expect(said).toEqual([[96, [49], { name: 'n49' }, { name: 'n2' }, 49, [49], { name: 'n49' }, { name: 'n2' }]]);
  expect(results.slice(-2).map(({ error }) => error.summary)).toEqual(
    Array(2).fill(expect.stringContaining("'missing' is undefined")),
  );
});

test('chance in hostvars is taken again by each task', async () => {
  const say = '{debug: {msg: "{{ hostvars.web1.drawn }}"}}';
  const { said } = await play({
    'host_vars/web1.yml': 'drawn: "{{ (2 ** 50) | random }}"',
    'site.yml': `${PLAY}  tasks: [${say}, ${say}]`,
  });
  expect(new Set(said).size).toBe(2);
});

test("a lookup in hostvars runs again for each of a task's attempts", async () => {
  const { lines } = await play({
    log: '',
    'host_vars/web1.yml': `logged: "{{ lookup('file', 'log') }}"`,
    'site.yml': `${PLAY}  tasks:
    - {shell: printf x >>log, until: hostvars.web1.logged == 'xx', retries: 2, delay: 0}`,
  });
  expect(lines).toEqual(['web1: shell: changed']);
});
