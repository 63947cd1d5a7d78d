import { expect, test } from 'vitest';
import { runPlaybook } from '../../src/index.ts';
import { scratch } from '../support/cli.ts';
import { runTasks } from './support.ts';

const PLAY = { hosts: 'localhost', gather_facts: false, tasks: [{ debug: null }, { debug: null }] };

async function runWith(start, callbackTimeout = 60) {
  const cwd = scratch();
  const warnings = [];
  const { exitCode } = await runPlaybook(PLAY, {
    cwd,
    env: { HOME: cwd },
    settings: { callbackTimeout },
    callbacks: [{ doc: '', start }],
    onEvent: ({ diagnostic }) => diagnostic?.code.startsWith('callback-') && warnings.push(diagnostic.summary),
  });
  return { exitCode, warnings };
}

test('a slow callback gets every event in order, and is waited for', async () => {
  const seen = [];
  const later = (type) =>
    new Promise((resolve) => setTimeout(resolve, type === 'task-start' ? 20 : 0)).then(() => seen.push(type));
  await runWith(async () => ({
    'task-start': () => later('task-start'),
    result: () => later('result'),
    close: () => later('close'),
  }));
  expect(seen).toEqual(['task-start', 'result', 'task-start', 'result', 'close']);
});

const fail = () => {
  throw new Error('boom');
};

test.each([
  ['throws as it starts', fail, /"start": boom/],
  ['gives no handlers', () => undefined, /must return an object/],
  ['throws on every result', () => ({ result: fail }), /"result": boom/],
  ['rejects', () => ({ stats: async () => fail() }), /"stats": boom/],
  ['hangs', () => ({ other: () => new Promise(() => {}) }), /took over 1 s/, 1],
])('a callback that %s causes one warning, and the run succeeds', async (_, start, warning, seconds) => {
  expect(await runWith(start, seconds)).toEqual({ exitCode: 0, warnings: [expect.stringMatching(warning)] });
});

test('the json callback gives a skipped include its own label', async () => {
  const { stdout } = await runTasks([{ include_tasks: 'none.yml', loop: [1, 2, 3], when: 'item == 3 or item == 1' }], {
    files: { 'none.yml': '[]' },
    env: { ANSIBLE_STDOUT_CALLBACK: 'json' },
  });
  const { results } = JSON.parse(stdout).plays[0].tasks[0].hosts.a;
  expect(results.map((item) => item._ansible_item_label)).toEqual([undefined, 2, undefined]);
});
