import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { FettleError, runModule, runPlaybook, toPlain } from 'fettle';
import { expect, test, vi } from 'vitest';
import { scratch } from '../support/cli.ts';
import { PATIENCE_MS } from '../support/patience.ts';
import { isRunning, pidIn } from '../support/processes.ts';

const local = (cwd, settings) => ({
  cwd,
  env: { HOME: cwd, PATH: process.env.PATH },
  settings: { inventory: ['a,b'], transport: 'local', ...settings },
});
const play = (...tasks) => ({ hosts: 'all', gather_facts: false, tasks });

test('two runs in one process keep their own folders, variables and results', async () => {
  const run = async (word) => {
    const cwd = scratch({ 'group_vars/all.yml': `word: ${word}` });
    const tasks = [{ shell: 'sleep 0.1; echo {{ word }} {{ extra }}', register: 'r' }, { debug: { var: 'r.stdout' } }];
    const { results, stats } = await runPlaybook(play(...tasks), {
      ...local(cwd),
      extraVars: [{ extra: word.length }],
    });
    return [toPlain(results.at(-1).result)['r.stdout'], stats.hosts.get('b').changed];
  };
  expect(await Promise.all([run('one'), run('three')])).toEqual([
    ['one 3', 1],
    ['three 5', 1],
  ]);
});

test("a program's arguments and extra vars are data, not templates", async () => {
  const call = { pattern: 'a', module: 'debug', args: { msg: '{{ 1 + 1 }}' } };
  expect((await runModule(call, local(scratch()))).results[0].result.get('msg')).toBe('{{ 1 + 1 }}');
  const { results } = await runPlaybook(play({ debug: { msg: '{{ text }}' } }), {
    ...local(scratch()),
    extraVars: [{ text: '{{ 2 }}' }],
  });
  expect(results[0].result.get('msg')).toBe('{{ 2 }}');
});

test('events and callbacks arrive while the run is going', async () => {
  const cwd = scratch();
  const seen = [];
  const callback = {
    doc: '',
    start: () => ({ result: ({ task }) => seen.push([task.name, existsSync(join(cwd, 'second'))]) }),
  };
  const tasks = [
    { name: 'first', ping: null },
    { name: 'second', command: 'touch second' },
  ];
  await runPlaybook(play(...tasks), { ...local(cwd), limit: 'a', callbacks: [callback] });
  expect(seen).toEqual([
    ['first', false],
    ['second', true],
  ]);
});

test('an AbortSignal stops the command and ends the run with its stats', async () => {
  const cwd = scratch();
  const cancel = new AbortController();
  const tasks = [
    { ping: null },
    { shell: 'echo $$ >pid.new; mv pid.new pid; exec sleep 600' },
    { command: 'touch after' },
  ];
  const running = runPlaybook(play(...tasks), { ...local(cwd), limit: 'a', signal: cancel.signal });
  await vi.waitUntil(() => existsSync(join(cwd, 'pid')), { timeout: PATIENCE_MS });
  cancel.abort();
  const { exitCode, stats } = await running;
  expect([exitCode, stats.hosts.get('a').ok, existsSync(join(cwd, 'after'))]).toEqual([99, 1, false]);
  expect(isRunning(await pidIn(join(cwd, 'pid')))).toBe(false);
});

test('a failed host resolves, and a run that cannot start rejects', async () => {
  expect((await runPlaybook(play({ fail: null }), local(scratch()))).exitCode).toBe(2);
  await expect(runPlaybook('absent.yml', local(scratch()))).rejects.toBeInstanceOf(FettleError);
});
