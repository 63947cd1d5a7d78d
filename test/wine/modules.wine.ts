// Modules that call Win32, in Windows' own build of PowerShell 7 under Wine, over WinRM.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { bundledCollections } from '../support/ansible-core.ts';
import { Machine } from '../support/machine.ts';
import { describeWith } from '../support/packages.ts';
import { PWSH_ENV } from '../support/powershell.ts';
import { PASSWORD, winRmServer } from '../support/winrm.ts';
import { PYWINRM_NEEDS, pywinrm } from '../tools/pywinrm.ts';
import { ANSIBLE_CORE, condaEnvironment, installed } from '../tools/support.ts';
import { withSortedKeys } from '../windows/sorted-keys.ts';

const here = (name) => fileURLToPath(new URL(name, import.meta.url));

const FOR_WINDOWS = `
  micromamba create -q -y -p "$0" --override-channels -c conda-forge --platform win-64 --no-deps "$@"
  cp "$0/powershell/pwsh.exe" "$0/powershell/powershell.exe"`;
const ADD_TYPE = 'Ansible.ModuleUtils.AddType.psm1';
const DRIVE = '/lab/wine/drive_c';
const MACHINE_ENVIRONMENT = String.raw`HKLM\System\CurrentControlSet\Control\Session Manager\Environment`;
const TIMES = ['start', 'end', 'delta', 'creationtime', 'lastaccesstime', 'lastwritetime'];

const comparable = (json) =>
  JSON.parse(json, (key, value) => (TIMES.includes(key) ? typeof value : withSortedKeys(value)));

describeWith({ root: true, packages: ['wine', 'wine64'] }, 'under Wine', () => {
  let machine, server, env;

  beforeAll(async () => {
    const prefix = condaEnvironment(...ANSIBLE_CORE, ...PYWINRM_NEEDS, 'pyspnego');
    env = {
      PATH: `${prefix}/bin:${join(process.execPath, '..')}:/usr/bin:/bin`,
      PYTHONPATH: pywinrm(),
      ANSIBLE_COLLECTIONS_PATH: bundledCollections(),
      WINEPREFIX: '/lab/wine',
      WINEPATH: `Z:${installed('powershell-windows', FOR_WINDOWS, ['powershell=7.5'])}/powershell`.replaceAll(
        '/',
        '\\',
      ),
      WINEDEBUG: '-all',
      ...PWSH_ENV,
    };
    machine = await Machine.throwaway();
    // Wine's services would keep the streams of the program that starts them.
    await machine.sh('mkdir -p $WINEPREFIX; { wineserver -p; wine winecfg -v win10; } >/dev/null 2>&1', { env });
    server = winRmServer({ python: 'python', start: (argv) => machine.start(argv, { env }) });
    const { port } = await server.serve({
      interpreter: ['python', here('cmd.py')],
      allowUnencrypted: true,
      maxEnvelopeSize: 512_000,
    });
    const compiler = join(prefix, 'lib/python3.12/site-packages/ansible/module_utils/powershell', ADD_TYPE);
    machine.write({
      [`${DRIVE}/given/é.txt`]: 'text\n',
      '/lab/hosts': `wine ansible_connection=winrm ansible_host=127.0.0.1 ansible_port=${port} ansible_winrm_scheme=http`,
      // Wine cannot write debug symbols, so both programs get a compiler that asks for none.
      [`/lab/module_utils/${ADD_TYPE}`]: readFileSync(compiler, 'utf8').replaceAll('($code_ms, $pdb_ms)', '($code_ms)'),
    });
  });

  afterAll(async () => {
    await server?.stop();
    await machine?.stop();
  });

  // With this PowerShell, win_environment leaves a variable that it removes empty, under either program.
  afterEach(() => machine.execute(['wine', 'reg', 'delete', MACHINE_ENVIRONMENT, '/v', 'FETTLE_TEST', '/f'], { env }));

  async function play(program, name, login) {
    machine.write({ '/lab/site.yml': readFileSync(here(name), 'utf8') });
    const argv = [program, '-i', 'hosts', 'site.yml', '-e', JSON.stringify(login)];
    const { rc, stdout, stderr } = await machine.execute(argv, { cwd: '/lab', env });
    expect(rc, stdout + stderr).toBe(0);
  }

  const NTLM = { ansible_user: 'win', ansible_password: PASSWORD };
  const BASIC = { ansible_user: 'plain', ansible_password: 'only-ascii', ansible_winrm_transport: 'basic' };
  const results = () => comparable(machine.read('/lab/results.json'));

  test("fettle gives ansible-core's results", async () => {
    await play('fettle-playbook', 'modules.yml', NTLM);
    expect(results()).toEqual(JSON.parse(readFileSync(here('modules.json'), 'utf8')));
  });

  test("fettle's own scripts work with Windows' paths and programs", () => play('fettle-playbook', 'files.yml', NTLM));

  test('the recording is what the reference gives', async () => {
    await play('ansible-playbook', 'modules.yml', BASIC);
    await expect(`${JSON.stringify(results(), null, 2)}\n`).toMatchFileSnapshot('modules.json');
  });
});
