import { expect, test } from 'vitest';
import { cli, scratch } from '../support/cli.ts';

const PACKAGES = 'venv/lib/python3.11/site-packages';
const project = (files = {}) =>
  scratch({
    'venv/bin/ansible-playbook': '#!/bin/sh\nexit 1',
    [`${PACKAGES}/ansible/module_utils/basic.py`]: '',
    [`${PACKAGES}/ansible/release.py`]: "# A comment\r\n__version__ = '2.16.14'\r\n",
    'site.yml': '- {hosts: localhost, gather_facts: false, tasks: [debug: {msg: "minor={{ ansible_version.minor }}"}]}',
    ...files,
  });

function playbook(cwd, args, env = {}) {
  const PATH = `${cwd}/venv/bin:${process.env.PATH}`;
  return cli(['fettle-playbook', ...args], { cwd, env: { PATH, FETTLE_ANSIBLE_VERSION: undefined, ...env } });
}

test('the installed ansible-core gives the version, for runs, --version and --preflight', async () => {
  const cwd = project();
  const why = `2.16.14, as installed in ${cwd}/${PACKAGES}`;
  expect((await playbook(cwd, ['site.yml'])).stdout).toContain('minor=16');
  const { stdout } = await playbook(cwd, ['--version']);
  expect(stdout).toContain('[core 2.16.14]');
  expect(stdout).toContain(why);
  expect((await playbook(cwd, ['site.yml', '--preflight'])).stdout).toContain(why);
});

test.for([
  [{ FETTLE_ANSIBLE_CORE: 'none' }, {}, '2.20.3, the newest that fettle follows'],
  [{}, { [`${PACKAGES}/ansible/release.py`]: '__version__ = compute()' }, '2.20.3, the newest that fettle follows'],
  [{ FETTLE_ANSIBLE_VERSION: '2.18' }, {}, '2.18.0, as FETTLE_ANSIBLE_VERSION says'],
  [{}, { 'ansible.cfg': '[fettle]\nansible_version = 2.19.0rc1' }, '2.19.0rc1, as ansible_version in /'],
])('with %j and %j the version is %s', async ([env, files, expected]) => {
  expect((await playbook(project(files), ['--version'], env)).stdout).toContain(expected);
});

test('what is not a version is refused, with its place', async () => {
  const cwd = project({ 'ansible.cfg': '[fettle]\nansible_version = 10' });
  const { rc, stderr } = await playbook(cwd, ['site.yml']);
  expect(rc).toBe(5);
  expect(stderr).toMatch(/such as 2\.17\.6, not "10"\nOrigin: .*ansible.cfg:2/);
});
