import { inspect, runModule } from 'fettle';
import { expect, test } from 'vitest';
import { scratch } from '../support/cli.ts';
import { PLAY, play } from './support.ts';

const FILES = {
  'broken.yml': '[{debug: {msg: inner}}, {zzqq: }]',
  'roles/broken/tasks/main.yml': '[{debug: {msg: inner}}, {zzqq: }]',
  'roles/handling/tasks/main.yml': '[{debug: {msg: inner}}]',
  'roles/handling/handlers/main.yml': '[{name: unused, zzqq: }]',
  'roles/bringing/library/zzqq': '#!/bin/sh\n# WANT_JSON\necho {}\n',
  'action_plugins/snake.py': '',
  'collections/ansible_collections/acme/tools/plugins/modules/widget.py': '',
};

/** A play that says "first", runs the task and says "last". */
const around = (task, after = '') => ({
  ...FILES,
  'site.yml': `${PLAY}  tasks:\n    - debug: {msg: first}\n    - ${task}\n    - debug: {msg: last}\n${after}\n`,
});

test.each([
  ['a task', 'zzqq:'],
  ['a task that ignores errors', '{zzqq: , ignore_errors: true}'],
  ['a task that the tags leave out', '{zzqq: , tags: never}'],
  ['a task under a condition that is none', '{zzqq: , when: true}'],
  ['a rescue', '{block: [ping: ], rescue: [zzqq: ]}'],
  ['a missing collection', 'no.such.thing:'],
  ['an imported file', 'import_tasks: broken.yml'],
  ['a handler', 'ping:', '  handlers: [{name: unused, zzqq: }]'],
  ["a role's handler", 'ping:', '  roles: [handling]'],
  ['a later play for no host', 'ping:', '- {hosts: nobody, tasks: [zzqq: ]}'],
  ['a misspelt action', 'action: lineinfle path=x'],
  ['a misspelt local_action', 'local_action: {module: comand}'],
])('an unknown module in %s ends the run before it starts', async (_, task, after) => {
  const { error, results, cwd } = await play(around(task, after));
  expect([error?.code, error?.exitCode, results]).toEqual(['unknown-module', 4, []]);
  const options = { cwd, env: { HOME: cwd }, settings: { inventory: ['a,'] } };
  const { problems } = await inspect(options, (inspector) => inspector.preflight(['site.yml']));
  expect(problems).toContainEqual(expect.objectContaining({ code: 'unknown-module', severity: 'error' }));
});

test.each([
  '{include_tasks: broken.yml, ignore_errors: true}',
  '{block: [include_tasks: broken.yml], rescue: [debug: {msg: rescued}]}',
  'include_role: {name: broken}',
  'include_role: {name: handling}',
])('%s ends the run before the first included task', async (task) => {
  const { error, said } = await play(around(task));
  expect([error?.code, error?.exitCode, said]).toEqual(['unknown-module', 4, ['first']]);
});

test.each([
  ['lineinfle', 'lineinfile'],
  ['Copy', 'copy'],
  ['include_task', 'include_tasks'],
  ['builtin.copy', 'copy'],
  ['ansible.builtin.tempalte', 'ansible.builtin.template'],
  ['ansible.bultin.copy', 'ansible.builtin.copy'],
  ['community.general.inifile', 'community.general.ini_file'],
  ['comunity.general.ufw', 'community.general.ufw'],
  ['acme.tools.wigdet', 'acme.tools.widget'],
])('a condition does not excuse %s', async (name, meant) => {
  const { error, results } = await play(around(`{${name}: , when: false}`));
  expect([error?.exitCode, error?.diagnostic.hint, results]).toEqual([4, `did you mean "${meant}"?`, []]);
});

test.each([
  ...['win_ping', 'portage', 'pacman', 'opkg', 'ansible.windows.win_file', 'community.general.npm'].map(
    (name) => `{${name}: , when: false}`,
  ),
  '{block: [zzqq: ], when: false}',
  '{import_tasks: broken.yml, when: false}',
  '{action: zzqq, ignore_errors: true}',
  '{local_action: {module: zzqq}, ignore_errors: true}',
  'block: [include_role: {name: bringing}, action: zzqq]',
])('%s is only a warning', async (task) => {
  const { exitCode, said, warnings } = await play(around(task));
  expect([exitCode, said, warnings[0].code]).toEqual([0, ['first', 'last'], 'unknown-module']);
});

test('an ad-hoc command fails on each host', async () => {
  const cwd = scratch();
  const options = { cwd, env: { HOME: cwd }, settings: { inventory: ['a,b'] } };
  const { exitCode, results } = await runModule({ pattern: 'all', module: 'pinng' }, options);
  expect([exitCode, ...results.map(({ error }) => error.code)]).toEqual([2, 'unknown-module', 'unknown-module']);
});

test('a Python action that the run is sure to reach ends it before it starts', async () => {
  const { error, results } = await play(around('{snake: , ignore_errors: true}'));
  expect([error?.code, error?.exitCode, results]).toEqual(['python-plugin', 4, []]);
});

test.each([
  ['{snake: , when: false}'],
  ['{snake: , tags: never}'],
  ['{snake: , loop: []}'],
  ['{block: [ping: ], rescue: [snake: ]}'],
  ['ping:', '  handlers: [{name: unused, snake: }]'],
  ['ping:', '- {hosts: nobody, tasks: [snake: ]}'],
])('a Python action that may be passed by is only a warning: %s %s', async (task, after) => {
  const { exitCode, said, warnings } = await play(around(task, after));
  expect([exitCode, said]).toEqual([0, ['first', 'last']]);
  expect(warnings.map(({ code }) => code)).toContain('python-plugin');
});
