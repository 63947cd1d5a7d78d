import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ansibleCore } from '../support/ansible-core.ts';
import { normalise, parseCase, runScript } from '../support/cases.ts';
import { REPOSITORY } from '../support/cli.ts';
import { describeWith } from '../support/packages.ts';
import { condaEnvironment } from './support.ts';

const WITHOUT_NODE = `rm $(type -ap node | xargs realpath | sort -u) && mount -t tmpfs none ${REPOSITORY} || exit`;

function filesIn(folder) {
  const entries = readdirSync(join(REPOSITORY, folder), { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.map((path) => [path.split(`${folder}/`)[1], readFileSync(path, 'utf8')]));
}

const packages = ['git', 'jq', 'openssh-server', 'openssh-client', 'python3'];

describeWith({ root: true, packages }, 'the single executable, in a root without Node', () => {
  let folder;
  beforeAll(() => {
    folder = mkdtempSync(join(tmpdir(), 'fettle-executable-'));
    execFileSync(process.execPath, ['scripts/build-executable.js', join(folder, 'fettle')], { stdio: 'pipe' });
    execFileSync(join(folder, 'fettle'), ['links', folder], { env: { HOME: folder }, stdio: 'pipe' });
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  const run = (script, files = {}) =>
    runScript({ script: `${WITHOUT_NODE}\nPATH=${folder}:$PATH\n${script}`, files, throwaway: true }, folder);
  async function printed(script, files) {
    const { stdout, stderr } = await run(`set -e\n${script}\necho done`, files);
    expect(stdout, stderr).toMatch(/done\n$/);
    return stdout.slice(0, -'done\n'.length);
  }

  for (const [name, text] of Object.entries(filesIn('test/conformance/core'))) {
    test.concurrent(name, async ({ expect }) => {
      const { script, files, expected } = parseCase(text);
      const { stdout, stderr } = await run(script, files);
      expect(normalise(stdout), stderr).toBe(expected);
    });
  }

  test('runs the example plugins', async () => {
    const script = '! command -v node\nfettle playbook site.yml -e gitconfig=$PWD/git\ncat git git.env';
    expect(await printed(script, filesIn('examples/plugins'))).toMatch(
      /"i-01".*failed=0.*ops@example.test.*EDITOR=vi/s,
    );
  });

  test('runs Python modules and plugins, and hashes in a thread', async () => {
    const files = {
      'library/hello.py': `from ansible.module_utils.basic import AnsibleModule
AnsibleModule({}).exit_json(word="module")`,
      'action_plugins/greet.py': `from ansible.plugins.action import ActionBase
class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        return {"word": "action"}`,
      'site.yml': `- hosts: localhost
  tasks:
    - {hello: null, register: one}
    - {greet: null, register: two}
    - debug: msg="{{ one.word }} {{ two.word }} {{ 'x' | password_hash('sha512', 'salt') }}"`,
    };
    const script = `FETTLE_ANSIBLE_CORE=${ansibleCore().folder} fettle playbook site.yml`;
    expect(await printed(script, files)).toContain('module action $6$');
  });

  test("answers the ssh program's question for a password", async () => {
    const script = `useradd -m guest; echo guest:made-up | chpasswd; mkdir -p /run/sshd
      /usr/sbin/sshd -o PasswordAuthentication=yes
      ANSIBLE_HOST_KEY_CHECKING=0 fettle all -i 127.0.0.1, -c openssh -u guest -e ansible_password=made-up -a 'id -un'`;
    expect(await printed(script)).toMatch(/^guest$/m);
  });

  test('takes its command from its name or its first word, unless that is a host', async () => {
    const script = `cp ${folder}/fettle fettle-linux-x64; ln -s fettle-linux-x64 fettle-inventory
      ./fettle-inventory -i a, --graph; ./fettle-linux-x64 inventory -i b, --graph
      fettle vault -i vault, -c local -m ping; ansible vault -i vault, --list-hosts`;
    expect(await printed(script)).toMatch(/--a\n.*--b\nvault \| SUCCESS.*hosts \(1\):\s+vault\n$/s);
  });

  test('names its commands in its help, and completes them', async () => {
    const script = `fettle --help | tail -1; fettle --complete fettle play; fettle --complete ansible play
      fettle --complete fettle playbook --syn | cut -f1; fettle --complete fettle vault ed | cut -f1`;
    expect(await printed(script)).toMatch(/^ {2}doc, .*, vault\nplaybook\n--syntax-check\nedit\n$/);
  });

  test('restores what is missing from its cache', async () => {
    const script = `fettle --version >/dev/null; cd ~/.cache/fettle/*/dist; rm -r shell; : >fettle.bundle.js
      fettle localhost -m ping`;
    expect(await printed(script)).toContain('pong');
  });

  test.each([
    ["in another user's home", 'chown nobody ~'],
    ['that others can write to', 'chmod 777 ~/.cache'],
    [
      "behind a link to another user's folder",
      'mv ~/.cache /srv/theirs; chown nobody /srv/theirs; ln -s /srv/theirs ~/.cache',
    ],
  ])('runs nothing from a cache %s, and leaves nothing behind', async (_, spoil) => {
    const script = `fettle --version >/dev/null; sed -i '1s/^../@@/' ~/.cache/fettle/*/dist/launcher.cjs
      if fettle --version 2>/dev/null; then exit 1; fi
      ${spoil}; mkdir temporary; TMPDIR=$PWD/temporary fettle localhost -m ping; rmdir temporary`;
    expect(await printed(script)).toContain('pong');
  });
});

test('the workflows pass actionlint', () => {
  const actionlint = join(condaEnvironment('actionlint'), 'bin/actionlint');
  expect(execFileSync(actionlint, ['.github/workflows/release.yml'], { cwd: REPOSITORY, encoding: 'utf8' })).toBe('');
});
