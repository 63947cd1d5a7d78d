import { type } from 'node:os';
import { expect, test } from 'vitest';
import { locate } from '../../src/diagnostics/diagnostic.ts';
import { PLAY, play } from './support.ts';

const tasks = (text) => ({ 'site.yml': `${PLAY}  tasks:\n${text}` });
const place = ({ span }) => `${span.file.path.split('/').at(-1)}:${locate(span).line}`;

const refused = [
  ['a mistyped task keyword', tasks('    - debug:\n      wen: true\n'), 'unknown-keyword', 'site.yml:5', /"when"/, 4],
  [
    'a mistyped play keyword',
    { 'site.yml': '- hosts: all\n  task: []\n' },
    'unknown-keyword',
    'site.yml:2',
    /"tasks"/,
    4,
  ],
  [
    'a task keyword on a play',
    { 'site.yml': '- hosts: all\n  register: x\n' },
    'unknown-keyword',
    'site.yml:2',
    /on a task/,
    4,
  ],
  ['two modules in one task', tasks('    - debug:\n      ping:\n'), 'conflicting-actions', 'site.yml:5', /new task/, 4],
  [
    'become on an include',
    tasks('    - include_tasks: a.yml\n      become: true\n'),
    'unknown-keyword',
    'site.yml:5',
    /apply/,
    4,
  ],
  [
    'a condition that YAML reads as a mapping',
    tasks('    - debug:\n      when:\n        - text == "error: full"\n'),
    'wrong-shape',
    'site.yml:6',
    /quotes/,
    4,
  ],
  ['a mistyped meta action', tasks('    - meta: flush_handler\n'), 'unknown-meta', 'site.yml:4', /flush_handlers/, 1],
  ['a mistyped loop', tasks('    - debug:\n      with_item: [1]\n'), 'unknown-lookup', 'site.yml:5', /with_items/, 4],
  [
    'a mistyped role',
    { 'site.yml': `${PLAY}  roles: [ngnix]\n`, 'roles/nginx/tasks/main.yml': '' },
    'role-not-found',
    'site.yml:3',
    /nginx/,
    1,
  ],
  ['a mistyped strategy', { 'site.yml': `${PLAY}  strategy: lineer\n` }, 'unknown-strategy', 'site.yml:3', /linear/, 1],
];

for (const [behaviour, files, code, where, hint, exitCode] of refused) {
  test(`${behaviour} is refused with its place and a hint`, async () => {
    const { error, results } = await play(files);
    expect([error.code, place(error.diagnostic), error.exitCode, results]).toEqual([code, where, exitCode, []]);
    expect(error.diagnostic.hint).toMatch(hint);
  });
}

const failing = [
  [
    'an unknown option',
    '    - file:\n        path: x\n        stat: touch\n',
    'unknown-option',
    'site.yml:6',
    /"state"/,
  ],
  [
    'an undefined variable',
    '    - debug: {msg: "{{ inventory_hostnam }}"}\n',
    'undefined-variable',
    'site.yml:4',
    /inventory_hostname/,
  ],
  ['a loop over a dict', '    - debug:\n      loop: "{{ {1: 2} }}"\n', 'loop-not-a-list', 'site.yml:5', /dict2items/],
];

for (const [behaviour, text, code, where, hint] of failing) {
  test(`${behaviour} fails the host with its place and a hint`, async () => {
    const { exitCode, results } = await play(tasks(text));
    const { error } = results[0];
    expect([exitCode, error.code, place(error)]).toEqual([2, code, where]);
    expect(error.hint).toMatch(hint);
  });
}

test('an unknown module is a warning before the first task, and fails only the host that reaches it', async () => {
  const { events, lines } = await play(tasks("    - win_thing:\n      when: inventory_hostname == 'b'\n"), {
    hosts: 'a,b',
  });
  expect(events[0].diagnostic).toMatchObject({ severity: 'warning', code: 'unknown-module' });
  expect(lines).toEqual(['a: win_thing: skipped', 'b: win_thing: failed']);
});

const cycles = [
  [
    'imports',
    { ...tasks('    - import_tasks: a.yml\n'), 'a.yml': '- import_tasks: b.yml', 'b.yml': '- import_tasks: a.yml' },
    /a\.yml -> .*b\.yml -> .*a\.yml/,
  ],
  [
    'playbooks',
    { 'site.yml': '- import_playbook: a.yml', 'a.yml': '- import_playbook: site.yml' },
    /site\.yml -> .*a\.yml -> .*site\.yml/,
  ],
  [
    'imported roles',
    { ...tasks('    - import_role: {name: r}\n'), 'roles/r/tasks/main.yml': '- import_role: {name: r}' },
    /main\.yml -> .*main\.yml/,
  ],
  [
    'dependencies',
    {
      'site.yml': `${PLAY}  roles: [a]\n`,
      'roles/a/meta/main.yml': 'dependencies: [b]',
      'roles/b/meta/main.yml': 'dependencies: [a]',
    },
    /a -> b -> a/,
  ],
];

for (const [kind, files, chain] of cycles) {
  test(`a cycle of ${kind} is reported with its chain`, async () => {
    expect((await play(files)).error.message).toMatch(chain);
  });
}

test('an include that never ends fails its host and names the files', async () => {
  const { exitCode, results } = await play({
    ...tasks('    - include_tasks: a.yml\n'),
    'a.yml': '- include_tasks: a.yml',
  });
  expect([exitCode, results.at(-1).error.code]).toEqual([2, 'include-cycle']);
  expect(results.at(-1).error.summary).toMatch(/a\.yml/);
});

test('no_log hides the cause of a failure, its items and its retries from every event', async () => {
  const text =
    '    - shell: echo {{ item }}; exit 1\n      loop: ["{{ word }}"]\n      retries: 1\n      delay: 0\n      no_log: true\n';
  const { events, exitCode } = await play(tasks(text), { extraVars: [{ word: 'swordfish' }] });
  const dumped = JSON.stringify(events, (_, value) => (value instanceof Map ? [...value] : value));
  expect([exitCode, dumped.includes('retriesLeft'), dumped.includes('swordfish')]).toEqual([2, true, false]);
});

test("a user's module does not start on a kernel that is not among its platforms", async () => {
  const module = (kernel) => `import { defineModule, defineOptions } from 'fettle/plugin';
export default defineModule({ doc: '', options: defineOptions({}), platforms: ['${kernel}'], run: async () => ({}) });`;
  const { results } = await play({
    'library/here.js': module(type()),
    'library/there.js': module('Plan9'),
    ...tasks('    - here:\n    - there:\n'),
  });
  expect(results.map(({ error }) => error?.summary)).toEqual([undefined, `fettle does not support there on ${type()}`]);
});
