import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { execute, scratch } from '../support/cli.ts';
import { ANSIBLE_CORE, condaEnvironment, pathWithLinks } from './support.ts';

const prefix = condaEnvironment(...ANSIBLE_CORE, 'molecule=25.12', 'ansible-lint=26.3');

const SCENARIO = {
  'molecule/default/molecule.yml': `
driver:
  name: default
  options: {managed: false, ansible_connection_options: {ansible_connection: local}}
platforms: [{name: box}]
scenario: {test_sequence: [dependency, syntax, converge, idempotence, verify]}
`,
  'molecule/default/verify.yml': `
- hosts: all
  gather_facts: false
  tasks:
    - assert: {that: "lookup('file', '~/engine') is match('fettle')"}
`,
};

async function moleculeTest(task) {
  const converge = JSON.stringify([{ hosts: 'all', gather_facts: false, tasks: [task] }]);
  const cwd = scratch({ ...SCENARIO, 'molecule/default/converge.yml': converge });
  const { rc, stdout, stderr } = await execute(['molecule', 'test'], { cwd, env: { PATH: pathWithLinks(prefix) } });
  return { cwd, rc, output: stdout + stderr };
}

test('Molecule converges, finds the role idempotent and verifies it', async () => {
  const content = "{{ lookup('pipe', 'ansible --version | grep -o \"fettle version\"') }}";
  const { cwd, rc, output } = await moleculeTest({ copy: { dest: '~/engine', content } });
  expect(rc, output).toBe(0);
  expect(readFileSync(join(cwd, 'engine'), 'utf8')).toBe('fettle version');
});

test('Molecule names the task that is not idempotent', async () => {
  const { rc, output } = await moleculeTest({ name: 'Always changes', command: 'true' });
  expect(rc).not.toBe(0);
  expect(output).toMatch(/Idempotence test failed.* => Always changes/s);
});
