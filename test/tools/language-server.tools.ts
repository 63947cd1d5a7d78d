import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { scratch } from '../support/cli.ts';
import { ANSIBLE_CORE, condaEnvironment, installed, pathWithLinks } from './support.ts';

const prefix = condaEnvironment(...ANSIBLE_CORE, 'molecule=25.12', 'ansible-lint=26.3');
const server = installed('language-server', 'npm install --prefix "$0" --ignore-scripts "$@"', [
  '@ansible/ansible-language-server@1.2.3',
]);

const PLAYBOOK = `- hosts: all
  tasks:
    - ansible.builtin.lineinfile:
        path: /etc/motd
    - acme.tools.thing:
        size: 1
`;
const THING = `DOCUMENTATION = '''
module: thing
short_description: Does a thing
options: {size: {description: How large the thing is.}}
'''`;

/** Opens the playbook as an editor would, and gives a way to hover over it. */
async function openInEditor(cwd) {
  const program = join(server, 'node_modules/.bin/ansible-language-server');
  const child = spawn(program, ['--stdio'], { cwd, env: { PATH: pathWithLinks(prefix), HOME: cwd, LANG: 'C.UTF-8' } });
  onTestFinished(() => void child.kill());
  const { createMessageConnection } = createRequire(join(server, 'package.json'))('vscode-jsonrpc/node');
  const editor = createMessageConnection(child.stdout, child.stdin);
  editor.onRequest(() => null);
  editor.listen();
  const folder = pathToFileURL(cwd).href;
  const textDocument = { uri: `${folder}/site.yml`, languageId: 'ansible', version: 1, text: PLAYBOOK };
  await editor.sendRequest('initialize', { capabilities: {}, workspaceFolders: [{ uri: folder, name: 'project' }] });
  editor.sendNotification('initialized', {});
  editor.sendNotification('textDocument/didOpen', { textDocument });
  return async (line) => {
    const answer = await editor.sendRequest('textDocument/hover', { textDocument, position: { line, character: 10 } });
    return answer?.contents.value;
  };
}

test("Ansible's language server describes the options of ansible-core's modules and of a collection's", async () => {
  const hover = await openInEditor(
    scratch({
      'site.yml': PLAYBOOK,
      '.ansible/collections/ansible_collections/acme/tools/plugins/modules/thing.py': THING,
    }),
  );
  expect(await hover(3)).toMatch(/required.*Aliases.*dest/s);
  expect(await hover(5)).toContain('How large the thing is');
});
