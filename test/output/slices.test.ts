import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { loadYaml } from '../../src/formats/yaml/load.ts';
import { toPlain } from '../../src/values/plain.ts';
import { cli, execute, REPOSITORY, scratch } from '../support/cli.ts';
import { describeWith } from '../support/packages.ts';
import { freePort } from '../support/ports.ts';
import { commandsOnPath, play } from './support.ts';

const HOSTS = 'web[1:20] ansible_connection=local\n';

function example(name) {
  const path = join(REPOSITORY, 'examples/slices', name);
  return toPlain(loadYaml({ path, text: readFileSync(path, 'utf8') }));
}

const recapOf = ({ stdout }) => stdout.slice(stdout.indexOf('\nPLAY RECAP'));

describe('slices', () => {
  test("the CI example's four processes give the recap and exit code of one run; a bad set is refused", async () => {
    const tasks = [{ set_fact: { a: 1 } }, { fail: null, when: 'inventory_hostname == "web7"' }];
    const cwd = scratch({ 'site.yml': play(tasks), hosts: HOSTS });
    const { run, env } = example('github-matrix.yml').jobs.slice.steps[1];
    const base = { ...env, ...commandsOnPath(), ANSIBLE_VERBOSITY: '1' };
    await Promise.all([1, 2, 3, 4].map((SLICE) => execute(['sh', '-c', run], { cwd, env: { ...base, SLICE } })));
    writeFileSync(join(cwd, 'slice-cut.json'), readFileSync(join(cwd, 'slice-4.json')).subarray(0, 900));

    const merge = (...names) =>
      cli(['fettle-playbook', '--merge', ...names.map((name) => `slice-${name}.json`)], { cwd });
    const whole = await cli(['fettle-playbook', '-i', 'hosts', 'site.yml'], { cwd });
    expect(await merge(1, 2, 3, 4)).toMatchObject({ rc: 2, stdout: recapOf(whole) });
    expect(await merge(1, 2, 4)).toMatchObject({ rc: 1, stderr: expect.stringContaining('slice 3/4 is missing') });
    expect(await merge(1, 2, 3, 3)).toMatchObject({ rc: 1, stderr: expect.stringContaining('both slice 3/4') });
    expect(await merge(1, 2, 3, 'cut')).toMatchObject({ rc: 1, stderr: expect.stringContaining('holds no result') });
  });

  test('a play about all its hosts is refused unless the user accepts that', async () => {
    const cwd = scratch({ 'site.yml': play([{ debug: null, run_once: true }]), hosts: HOSTS });
    const args = ['fettle-playbook', '-i', 'hosts', 'site.yml', '--slice', '1/4'];
    expect(await cli(args, { cwd })).toMatchObject({ rc: 5, stderr: expect.stringContaining('run_once') });
    expect((await cli([...args, '--slice-anyway'], { cwd })).rc).toBe(0);
  });
});

describeWith({ packages: ['redis-server'] }, 'slices with Redis', () => {
  test("the Kubernetes example's four processes share facts", async () => {
    const cwd = scratch({ 'site.yml': play([{ set_fact: { seen: true, cacheable: true } }]), hosts: HOSTS });
    const port = await freePort();
    const redis = spawn('redis-server', ['--bind', '127.0.0.1', '--port', port, '--save', ''], { cwd });
    onTestFinished(() => void redis.kill());
    await new Promise((resolve) => redis.stdout.on('data', (text) => text.includes('Ready to accept') && resolve()));

    const [{ command, env: variables }] = example('kubernetes-job.yml').spec.template.spec.containers;
    const env = {
      ...Object.fromEntries(variables.map(({ name, value }) => [name, value])),
      ...commandsOnPath(),
      RESULTS: cwd,
      ANSIBLE_CACHE_PLUGIN_CONNECTION: `127.0.0.1:${port}:0`,
    };
    const runAll = () =>
      Promise.all([0, 1, 2, 3].map((index) => execute(command, { cwd, env: { ...env, JOB_COMPLETION_INDEX: index } })));
    await runAll();
    const everyFact = 'groups.all | map("extract", hostvars, "seen") | select | length == 20';
    writeFileSync(join(cwd, 'site.yml'), play([{ assert: { that: everyFact } }]));
    await runAll();
    const merged = await cli(['fettle-playbook', '--merge', '0.json', '1.json', '2.json', '3.json'], { cwd });
    expect([merged.rc, merged.stdout.match(/ ok=1 /g).length]).toEqual([0, 20]);
  });
});
