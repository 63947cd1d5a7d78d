import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runPlaybook } from '../../src/index.ts';
import { scratch } from '../support/cli.ts';

const HOSTS = 12;

/** Each host is down from one item of a loop to the next, and stays so until `together` have been down at once. */
async function restartAll(together, settings = {}, keywords = {}) {
  const cwd = scratch({ hosts: `web[1:${HOSTS}] ansible_connection=local\n`, 'down/.keep': '' });
  const stop = `touch down/{{ inventory_hostname }}
    until [ -e enough ]; do [ $(ls down | wc -l) -lt ${together} ] || touch enough; sleep 0.02; done`;
  const start = 'ls down | wc -l >>counts; rm down/{{ inventory_hostname }}';
  const tasks = [{ shell: '{{ item }}', loop: [stop, start], ...keywords }];
  const events = [];
  const playbook = [{ hosts: 'all', gather_facts: false, tasks }];
  const options = { cwd, settings: { inventory: ['hosts'], ...settings }, onEvent: ({ type }) => events.push(type) };
  const { exitCode } = await runPlaybook(playbook, options);
  expect(exitCode).toBe(0);
  return {
    down: Math.max(...readFileSync(`${cwd}/counts`, 'utf8').trim().split('\n').map(Number)),
    begun: events.slice(0, events.indexOf('result')).filter((type) => type === 'host-start').length,
  };
}

test('with forks unset, five hosts change at a time, while the others may log in and read', async () => {
  expect(await restartAll(5)).toEqual({ down: 5, begun: HOSTS });
});

test.each([2, 8])('forks set to %i limits everything', async (forks) => {
  expect(await restartAll(forks, { forks })).toEqual({ down: forks, begun: forks });
});
