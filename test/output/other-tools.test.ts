// What other programs ask of the commands. test/tools runs the programs themselves.

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, scratch } from '../support/cli.ts';
import { inTerminal } from '../support/terminal.ts';

const COLLECTION = 'site/ansible_collections/acme/tools';
const INSTALLED = {
  'site/ansible/module_utils/basic.py': '',
  'site/ansible/plugins/doc_fragments/files.py': `class ModuleDocFragment:
    DOCUMENTATION = """
options: {mode: {type: raw}}
"""`,
  [`${COLLECTION}/galaxy.yml`]: '{namespace: acme, name: tools, version: 1.2.0}',
  [`${COLLECTION}/plugins/doc_fragments/api.py`]: `class ModuleDocFragment:
    DOCUMENTATION = r'''
    options: {url: {type: str, required: true}}
    notes: [Shared]
    '''
    LOGIN = r'''
    options: {token: {type: str}}
    '''`,
  [`${COLLECTION}/plugins/modules/thing.py`]: `DOCUMENTATION = '''
short_description: Does a
  C(thing)
options: {url: {required: false}}
notes: [Own]
extends_documentation_fragment: [acme.tools.api, acme.tools.api.login, files, acme.gone.api]
'''`,
  [`${COLLECTION}/plugins/modules/broken.py`]: "DOCUMENTATION = '''\nshort_description: a: b\n'''",
  [`${COLLECTION}/plugins/filter/all.py`]: 'raise SystemExit',
  [`${COLLECTION}/plugins/filter/twice.yml`]: 'DOCUMENTATION: {short_description: Doubles}',
};

async function besideCore(...command) {
  const cwd = scratch(INSTALLED);
  return { cwd, ...(await cli(command, { cwd, env: { FETTLE_ANSIBLE_CORE: 'site' } })) };
}

test('--version says where ansible-core is', async () => {
  const { cwd, stdout } = await besideCore('fettle', '--version');
  expect(stdout).toContain(`\n  ansible python module location = ${cwd}/site/ansible\n`);
});

test('a collection beside ansible-core counts as installed', async () => {
  expect((await besideCore('fettle-galaxy', 'collection', 'list')).stdout).toMatch(/^acme\.tools +1\.2\.0/m);
  const install = await besideCore('fettle-galaxy', 'collection', 'install', '--offline', 'acme.tools:>=1');
  expect(install).toMatchObject({ rc: 0, stdout: expect.stringContaining('Nothing to do') });
});

test("fettle-doc lists a collection's plugins and their files, past one that is broken", async () => {
  const modules = await besideCore('fettle-doc', '-lj', 'acme');
  expect(JSON.parse(modules.stdout)).toEqual({
    'acme.tools.broken': 'UNDOCUMENTED',
    'acme.tools.thing': 'Does a C(thing)',
  });
  expect(modules.stderr).toContain('broken.py');
  const { cwd, stdout } = await besideCore('fettle-doc', '-Fj', '-t', 'filter', 'acme.tools');
  expect(JSON.parse(stdout)).toEqual({ 'acme.tools.twice': join(cwd, COLLECTION, 'plugins/filter/twice.yml') });
});

test("fettle-doc adds a module's fragments, and names one that is missing", async () => {
  const { stdout, stderr } = await besideCore('fettle-doc', '-j', 'acme.tools.thing');
  const { options, notes } = JSON.parse(stdout)['acme.tools.thing'].doc;
  expect(options).toEqual({ url: { type: 'str', required: false }, token: { type: 'str' }, mode: { type: 'raw' } });
  expect(notes).toEqual(['Own', 'Shared']);
  expect(stderr).toContain('acme.gone.api, which was not found');
});

const playbook = (...flags) =>
  inTerminal(['fettle-playbook', '-i', 'a,', ...flags, 'site.yml'], {
    cwd: scratch({ 'site.yml': '- {hosts: all, gather_facts: false, tasks: []}' }),
  });

test.each([
  ['Semaphore', ['--vault-id=default@prompt'], 'Vault password (default): '],
  ['Vagrant', ['--sudo', '--sudo-user=app', '--ask-sudo-pass'], 'BECOME password: '],
])("%s's flags get the prompt that it expects", async (_, flags, prompt) => {
  const run = playbook(...flags);
  await run.expect(prompt);
  run.type('secret\r');
  expect((await run.finished).rc).toBe(0);
});
