import { expect, test } from 'vitest';
import { builtins } from '../../plugins/index.ts';
import { PlaybookExecutor } from '../../src/executor/playbook-executor.ts';
import { playbooksOf } from '../../src/executor/run/playbook-sources.ts';
import { Run } from '../../src/executor/run/run.ts';
import { startProject } from '../../src/executor/run/start-project.ts';
import { scratch } from '../support/cli.ts';

/** The round trips of a task's second run, which needs a new session if the first made a change. */
async function roundTrips(task, earlier = task) {
  const cwd = scratch({ 'source.j2': '{{ inventory_hostname }}\n', existing: 'line\n' });
  const counts = [];
  const onEvent = ({ type }) => type === 'result' && counts.push(run.connections.roundTrips);
  const { project } = await startProject(builtins, { cwd, env: {}, onEvent });
  const run = await Run.open(project, {});
  const playbooks = await playbooksOf(run, {
    hosts: 'localhost',
    gather_facts: false,
    tasks: [{ ping: null }, earlier, task],
  });
  const { exitCode } = await new PlaybookExecutor(run).execute(playbooks).finally(() => run.close());
  expect([exitCode, counts.length]).toEqual([0, 3]);
  return counts[2] - counts[1];
}

const cases = [
  ['an unchanged file', { file: { path: 'folder', state: 'directory', mode: '0750' } }, 1],
  ['an unchanged copy', { copy: { src: 'existing', dest: 'copy', mode: '0640' } }, 1],
  ['an unchanged template', { template: { src: 'source.j2', dest: 'rendered' } }, 1],
  ['an unchanged lineinfile', { lineinfile: { path: 'existing', line: 'added' } }, 1],
  ['a command that asks the time', { command: 'true', environment: { TZ: 'UTC' } }, 1],
  ['a skipped task', { command: 'true', when: false }, 0],
  ['set_fact', { set_fact: { a: 1 } }, 0],
  ['debug', { debug: { msg: '{{ inventory_hostname }}' } }, 0],
  ['assert', { assert: { that: '1 == 1' } }, 0],
];

for (const [what, task, expected] of cases) {
  test(`${what} takes ${expected} round trips`, async () => expect(await roundTrips(task)).toBe(expected));
}

test.each([
  ['a loop of files', { file: { path: '{{ item }}' }, loop: ['existing', 'source.j2'] }],
  ['a group', { group: { name: 'root' } }],
  ['a user', { user: { name: 'root' } }],
])('the login after a change adds no round trip to %s', async (_, task) => {
  const unchanging = { ...task, check_mode: true };
  expect(await roundTrips(unchanging, { command: 'true' })).toBe(await roundTrips(unchanging, { ping: null }));
});

test.each([
  ['find', { find: { paths: import.meta.dirname } }],
  ['slurp', { slurp: { src: 'existing' } }],
  ['setup', { setup: { gather_subset: '!all' } }],
])('%s takes one round trip, which a new login shares', async (_, task) => {
  expect(await roundTrips(task, { command: 'true' })).toBe(1);
});
