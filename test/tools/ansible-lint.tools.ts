import { expect, test } from 'vitest';
import { execute, scratch } from '../support/cli.ts';
import { ANSIBLE_CORE, condaEnvironment, pathWithLinks } from './support.ts';

const playbook = (task) => `---\n- name: Site\n  hosts: all\n  tasks:\n    - name: Task\n      ${task}\n`;

async function lint(prefix, task) {
  const env = { PATH: pathWithLinks(prefix), FETTLE_ANSIBLE_VERSION: 'auto' };
  const options = { cwd: scratch({ 'site.yml': playbook(task) }), env };
  return execute(['ansible-lint', '--offline', '--nocolor', '-f', 'pep8', 'site.yml'], options);
}

test("ansible-lint shows an error of fettle's syntax check at its place", async () => {
  const prefix = condaEnvironment(...ANSIBLE_CORE, 'molecule=25.12', 'ansible-lint=26.3');
  const { rc, stdout } = await lint(prefix, 'acme.no.thing:');
  expect([rc, stdout]).toEqual([2, expect.stringMatching(/^site\.yml:6:7: syntax-check.*there is no module named/)]);
});

test('ansible-lint passes a good playbook beside an older ansible-core', async () => {
  const prefix = condaEnvironment('ansible-core=2.17.6', 'python=3.12', 'ansible-lint=26.3');
  const { rc, stdout, stderr } = await lint(prefix, 'ansible.builtin.ping:');
  expect(rc, stdout + stderr).toBe(0);
});
