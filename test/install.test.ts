import { execSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { filesShownIn } from './docs/pages.ts';
import { REPOSITORY } from './support/cli.ts';
import { Machine } from './support/machine.ts';
import { describeWith } from './support/packages.ts';
import { fleetInventory, prepareSsh, SSH_PACKAGES, startSshd } from './support/sshd.ts';

const PROJECT = {
  '/srv/project/hosts': fleetInventory(1),
  '/srv/project/filter_plugins/twice.ts': `import { defineFilter, str } from 'fettle/plugin';
export const twice = defineFilter({ input: str, run: (text: string) => text + text });`,
  '/srv/project/library/echo.py': `from ansible.module_utils.basic import AnsibleModule
module = AnsibleModule({"text": {}})
module.exit_json(text=module.params["text"].upper())`,
  '/srv/project/site.yml': `- hosts: all
  tasks:
    - {echo: {text: "{{ ansible_user_id | twice }}"}, register: echoed}
    - debug: var=echoed.text`,
};

const EDITING = `- hosts: all
  gather_facts: false
  tasks:
    - env_setting: {path: /tmp/editing/app.env, name: PORT, value: 8080}`;

const CONSUMER = `import { type RunEvent, runPlaybook } from 'fettle';
import { defineModule, defineOptions } from 'fettle/plugin';

const options = defineOptions({ port: { type: 'int', required: true, doc: '' } });
defineModule({ doc: '', options, run: async ({ port }) => ({ next: port + 1 }) });
// @ts-expect-error: if the types did not resolve, this would be accepted
await runPlaybook('site.yml', { settings: { forks: 'many' }, onEvent: (event: RunEvent) => event.type });
`;

const PLACES = {
  globally: 'global/bin',
  'as a dependency, from a tarball': 'tarball/node_modules/.bin',
  'as a dependency, from git': 'url/node_modules/.bin',
};

// The tests' own npm run must not steer these.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_(?!config_)/.test(name)));
const shell = (code, cwd) =>
  execSync(code, { cwd, env: { ...env, npm_config_prefer_offline: 'true' }, encoding: 'utf8', stdio: 'pipe' }).trim();

describeWith(
  { root: true, packages: [...SSH_PACKAGES, 'git', 'python3'] },
  'fettle, installed outside the checkout',
  () => {
    let folder;
    let machine;

    beforeAll(async () => {
      folder = mkdtempSync(join(tmpdir(), 'fettle-install-'));
      chmodSync(folder, 0o755);
      const source = join(folder, 'source');
      shell(
        `mkdir ${source} && git ls-files -coz --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C ${source}`,
        REPOSITORY,
      );
      shell(
        'git init -q && git add -A && git -c user.name=test -c user.email=test@example.test commit -qm test',
        source,
      );
      const url = `git+file://${source}`;
      // npm cannot build a git package while it installs it globally, so for that the URL is packed first.
      const tarball = join(folder, shell(`npm pack --silent ${url}`, folder));
      shell(`npm install --global --prefix ${folder}/global ${tarball}`, folder);
      for (const [name, origin] of Object.entries({ tarball, url })) {
        mkdirSync(join(folder, name));
        writeFileSync(join(folder, name, 'package.json'), '{ "type": "module" }');
        shell(`npm install ${origin}`, join(folder, name));
      }
      machine = await Machine.throwaway();
      await prepareSsh(machine);
      await startSshd(machine);
      machine.write(PROJECT);
      await machine.sh(`rm -rf ${source}; mount -t tmpfs tmpfs ${REPOSITORY}`);
    }, 600_000);

    afterAll(async () => {
      await machine?.stop();
      rmSync(folder, { recursive: true, force: true });
    });

    for (const [how, bin] of Object.entries(PLACES)) {
      test(`${how}, runs a .ts plugin and a Python module over SSH`, async () => {
        const output = await machine.sh(`${folder}/${bin}/fettle-playbook -i hosts site.yml`, { cwd: '/srv/project' });
        expect(output).toContain('"echoed.text": "DEPLOYDEPLOY"');
      });
    }

    test("runs the package's example of a module that edits a file", async () => {
      const [installed, path] = [`${folder}/global/lib/node_modules/fettle`, '/tmp/editing/app.env'];
      machine.write({ '/srv/project/edit.yml': EDITING });
      await machine.sh(
        `mkdir /tmp/editing; printf 'HOST=caf\\351\\nPORT=80\\n' >${path}; chmod 640 ${path}; chown -R deploy /tmp/editing`,
      );
      const command = `${folder}/global/bin/fettle-playbook -i hosts -M ${installed}/examples/plugins/library edit.yml`;
      const play = (flags = '') => machine.sh(`${command} ${flags}`, { cwd: '/srv/project' });
      const state = () => machine.sh(`stat -c %a ${path}; sed -n l ${path}`);
      expect(await play('--check --diff')).toMatch(/^-PORT=80\n\+PORT=8080\n.* changed=1 /ms);
      expect(await state()).toBe('640\nHOST=caf\\351$\nPORT=80$');
      expect(await play()).toContain(' changed=1 ');
      expect(await state()).toBe('640\nHOST=caf\\351$\nPORT=8080$');
      expect(await play('--diff')).toMatch(/^ok: .* changed=0 /ms);
    });

    test('keeps fettle/internal from a plugin in a project that depends on fettle', async () => {
      const library = join(folder, 'url/library');
      mkdirSync(library);
      writeFileSync(join(library, 'nosy.ts'), "export { exactLog as default } from 'fettle/internal';");
      const command = `${folder}/url/node_modules/.bin/fettle localhost -M ${library} -m nosy`;
      await expect(machine.sh(command)).rejects.toThrow(/cannot load the plugin .*\/internal/);
    });

    test("has types that suffice for a consumer's program, the manual's plugins and the examples", () => {
      const project = join(folder, 'tarball');
      const shown = Object.entries(filesShownIn('docs/plugins.md')).filter(([path]) => path.endsWith('.ts'));
      for (const [path, code] of [['main.ts', CONSUMER], ...shown]) {
        mkdirSync(dirname(join(project, path)), { recursive: true });
        writeFileSync(join(project, path), code);
      }
      cpSync(join(project, 'node_modules/fettle/examples/plugins'), project, { recursive: true });
      const flags = `--noEmit --strict --module nodenext --target es2022 --types node --typeRoots ${REPOSITORY}/node_modules/@types`;
      expect(
        shell(`${REPOSITORY}/node_modules/.bin/tsc ${flags} main.ts library/*.ts *_plugins/*.ts || true`, project),
      ).toBe('');
    });
  },
);
