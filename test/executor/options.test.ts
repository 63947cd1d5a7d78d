import { expect, test } from 'vitest';
import { runPlaybook } from '../../src/index.ts';
import { scratch } from '../support/cli.ts';

function run(options) {
  const cwd = scratch();
  const play = { hosts: 'all', gather_facts: false, tasks: [{ debug: null }] };
  return runPlaybook(play, { cwd, env: { HOME: cwd }, settings: { inventory: ['a,'] }, ...options });
}

test.each([
  [{ chek: true }, /no option "chek"/],
  [{ tags: 'web' }, /tags must be an array/],
  [{ extraVars: { a: 1 } }, /extraVars must be an array/],
  [{ slice: '1/2' }, /slice must be/],
  [{ slice: { index: 0, count: 2 } }, /slice must be/],
])('the library refuses %j', async (options, message) => {
  await expect(run(options)).rejects.toThrow(message);
});

test.each([[{ settings: { inventory: 'a,' } }], [{ args: 7 }], [{ tags: [], env: { ANSIBLE_RUN_TAGS: 'other' } }]])(
  'the library runs the task with %j',
  async (options) => {
    expect((await run(options)).results).toHaveLength(1);
  },
);
