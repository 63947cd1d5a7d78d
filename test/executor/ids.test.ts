import { expect, test } from 'vitest';
import { idWithin, ROOT_ID } from '../../src/playbook/ids.ts';
import { play } from './support.ts';

const UUID = /^[0-9a-f]{8}-[0-9a-f]{4}-8[0-9a-f]{3}-8[0-9a-f]{3}-[0-9a-f]{12}$/;
const say = (name) => `{name: "${name}", debug: {msg: x}}`;

const SITE = `
- hosts: all
  gather_facts: false
  pre_tasks: [${say('pre')}]
  roles: [{role: app, use: 1}, {role: app, use: 2}]
  handlers: [${say('handler')}, {name: including handler, include_tasks: part.yml}]
  tasks:
    - import_tasks: part.yml
    - import_tasks: part.yml
    - include_tasks: part.yml
      loop: ['{{ 1000000000 | random }}', same, same]
    - include_tasks: outer.yml
      loop: [1, 2]
    - include_role: {name: app}
      loop: [1, 2]
    - block: [{name: block, fail: }]
      rescue: [${say('rescue')}]
      always: [${say('always')}]
    - {debug: , changed_when: true, notify: [handler, including handler, app handler]}
- import_playbook: other.yml
- import_playbook: other.yml
`;
const FILES = {
  'site.yml': SITE,
  'other.yml': `- {hosts: all, gather_facts: false, tasks: [${say('other')}]}`,
  'part.yml': `- ${say('part')}`,
  'outer.yml': '- {include_tasks: part.yml, loop: [1, 2], loop_control: {loop_var: inner}}',
  'roles/app/meta/main.yml': 'dependencies: [{role: base}]\nargument_specs: {main: {options: {use: {}}}}',
  'roles/app/tasks/main.yml': '- debug: {msg: "{{ role_uuid }}"}',
  'roles/app/handlers/main.yml': `- ${say('app handler')}`,
  'roles/base/meta/main.yml': 'allow_duplicates: true',
  'roles/base/tasks/main.yml': `- ${say('base')}`,
};

/** Each run is in a folder of its own. `ids` are those of the plays and tasks, in the order they started. */
async function idsOf(files, options) {
  const run = await play(files, options);
  expect(run.exitCode, run.results.at(-1)?.error?.summary).toBe(0);
  const started = run.events.filter(({ type }) => type === 'play-start' || type === 'task-start');
  const of = (host) => run.results.filter((result) => result.host === host).map(({ task }) => task.id);
  return {
    ids: started.map(({ task, play }) => (task ?? play).id),
    roles: run.said.filter((msg) => UUID.test(msg)),
    of,
  };
}

test('every play, task and use of a role has a UUID of its own, which is the same in the next run', async () => {
  const [first, second] = [await idsOf(FILES), await idsOf(FILES)];
  expect(first.roles).toHaveLength(4);
  const all = [...first.ids, ...first.roles];
  expect(all.length).toBeGreaterThan(40);
  for (const id of all) expect(id).toMatch(UUID);
  expect(new Set(all).size).toBe(all.length);
  expect([...second.ids, ...second.roles]).toEqual(all);
});

test('editing, adding and removing later tasks leaves the ids of earlier ones', async () => {
  const edited = `${SITE.slice(0, SITE.indexOf('    - include_role'))}    - ${say('new')}\n    - ${say('newer')}\n`;
  const [before, after] = [await idsOf(FILES), await idsOf({ ...FILES, 'site.yml': edited })];
  const earlier = after.ids.slice(0, -2);
  expect(earlier.length).toBeGreaterThan(20);
  expect(before.ids.slice(0, earlier.length)).toEqual(earlier);
});

const including = (lines) => ({
  'site.yml': `- hosts: all\n  gather_facts: false\n  tasks:\n    - ${lines.join('\n      ')}`,
  ...Object.fromEntries(['part', 'web1', 'web2'].map((name) => [`${name}.yml`, `- ${say(name)}`])),
});

test("a host's ids do not depend on which other hosts run", async () => {
  const files = including(['include_tasks: "{{ item }}.yml"', 'loop: ["{{ inventory_hostname }}", part]']);
  const both = await idsOf(files, { hosts: 'web1,web2' });
  expect(new Set(both.ids).size).toBe(5);
  expect((await idsOf(files, { hosts: 'web2,' })).of('web2').sort()).toEqual(both.of('web2').sort());
});

test('an item that is skipped does not pass its ids to the next', async () => {
  const files = including(['include_tasks: part.yml', 'loop: [1, 2]', 'when: item >= least']);
  const from = async (least) => (await idsOf(files, { extraVars: [{ least }] })).ids;
  expect((await from(2)).at(-1)).toBe((await from(1)).at(-1));
});

test('hosts that include one file with different items run different tasks', async () => {
  const files = including(['include_tasks: part.yml', 'loop: ["{{ inventory_hostname }}"]']);
  expect(new Set((await idsOf(files, { hosts: 'web1,web2' })).ids).size).toBe(4);
});

test('no two of many positions share an id, nor even half of one', () => {
  const inside = (id) => Array.from({ length: 200 }, (_, index) => idWithin(id, index));
  const ids = inside(ROOT_ID).flatMap(inside);
  for (const half of [0, 18]) expect(new Set(ids.map((id) => id.slice(half, half + 18))).size).toBe(ids.length);
});
