import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import pip from '../../plugins/module/packages/pip.ts';
import { scratch } from '../support/cli.ts';
import { localHost } from '../support/host.ts';
import { expectConverges, runTask } from '../support/module.ts';
import { describeWith } from '../support/packages.ts';
import { fixture } from './support.ts';

/** An environment that borrows the system's pip, which is much quicker to make than one with its own. */
const MAKE_VENV = `#!/bin/sh
/usr/bin/python3 -m venv --without-pip "$@" && for folder; do :; done
printf '#!/bin/sh\\nexec %s/bin/python -m pip "$@"\\n' "$folder" >"$folder/bin/pip" && chmod +x "$folder/bin/pip"`;

function project() {
  const folder = scratch({ 'make-venv': MAKE_VENV, 'needs.txt': 'zz-app\n' });
  execFileSync(fixture('make-wheels'), [`${folder}/wheels`]);
  const environment = {
    PIP_CONFIG_FILE: '/dev/null',
    PIP_NO_INDEX: '1',
    PIP_FIND_LINKS: `${folder}/wheels`,
    HOME: folder,
  };
  const packages = () => `${folder}/env/lib/${readdirSync(`${folder}/env/lib`)[0]}/site-packages`;
  const watch = () =>
    existsSync(`${folder}/env`)
      ? readdirSync(packages())
          .join(' ')
          .match(/zz_\w+-\d\.\d/g)
          ?.join()
      : 'none';
  const common = {
    chdir: folder,
    virtualenv: 'env',
    virtualenv_command: `${folder}/make-venv`,
    virtualenv_site_packages: true,
  };
  return { folder, host: localHost({ environment }), watch, common };
}

describeWith({ packages: ['python3-pip', 'python3-venv', 'zip'] }, 'pip', () => {
  test('makes an environment and keeps its packages right', async () => {
    const { folder, host, watch, common } = project();
    const rows = [
      ['installs a version', { name: 'ZZ.tool', version: '1.0', umask: '0027' }, 'zz_tool-1.0'],
      ['moves into a range', { name: 'zz-tool>1,<3' }, 'zz_tool-2.0'],
      ['reads requirements', { requirements: 'needs.txt' }, 'zz_app-1.0,zz_lib-1.0,zz_tool-2.0'],
      ['uninstalls', { name: ['zz-app', 'zz-none'], state: 'absent' }, 'zz_lib-1.0,zz_tool-2.0'],
    ];
    for (const [behaviour, args, installed] of rows) {
      expect(await expectConverges(pip, { ...common, ...args }, { host, watch }), behaviour).toMatchObject({
        changed: true,
      });
      expect(watch(), behaviour).toBe(installed);
    }
    expect(statSync(`${folder}/env`).mode & 0o777).toBe(0o750);
    await expect(runTask(pip, { ...common, name: 'zz-none' }, { host })).rejects.toThrow('No matching distribution');

    const before = host.roundTrips;
    expect(await runTask(pip, { ...common, name: ['zz-lib', 'zz_tool==2.0'] }, { host })).toMatchObject({
      changed: false,
    });
    expect(host.roundTrips - before).toBe(1);

    mkdirSync(`${folder}/env/lib/python2.7/site-packages/zz_app-1.0.dist-info`, { recursive: true });
    const result = await runTask(pip, { ...common, name: 'zz-app' }, { host, check: true });
    expect(result.changed, "an older Python's packages do not count").toBe(true);
  });

  test('understands a quiet flag in a bundle, and a file that requires nothing', async () => {
    const { host, common } = project();
    const run = (args, check = false) => runTask(pip, { ...common, ...args }, { host, check });
    await run({ name: 'zz-lib' });
    expect(await run({ name: 'zz-lib', extra_args: '-Uq' })).toMatchObject({ changed: false });
    const requirements = `${scratch({ 'empty.txt': '# none\n' })}/empty.txt`;
    expect(await run({ requirements }, true)).toMatchObject({ changed: false });
  });

  test('brings back a dependency, and sees that whatever pip.conf says', async () => {
    const { folder, host, watch, common } = project();
    const run = (args, on = host) => runTask(pip, { ...common, ...args }, { host: on });
    await run({ name: 'zz-app' });
    execFileSync('sh', ['-c', 'rm -r env/lib/*/site-packages/zz_lib*; printf "[global]\\nquiet = 1\\n" >pip.conf'], {
      cwd: folder,
    });
    const environment = { ...Object.fromEntries(host.environment), PIP_CONFIG_FILE: `${folder}/pip.conf` };
    expect(await run({ name: 'zz-app' }, localHost({ environment }))).toMatchObject({ changed: true });
    expect(watch()).toBe('zz_app-1.0,zz_lib-1.0');
    const before = host.roundTrips;
    await run({ name: 'zz-app' });
    expect(host.roundTrips - before).toBe(1);
  });

  test.each([
    ['says nothing', 'exit 0', { name: 'a' }, 'the answer of pip'],
    ['cannot list', '[ "$1" != freeze ]', { name: 'a', extra_args: '-q' }, "freeze --all' failed"],
    [
      'leaves a package',
      `echo "Can't uninstall 'a'. No files were found to uninstall."`,
      { name: 'a', state: 'absent' },
      "Can't uninstall",
    ],
  ])('fails with a pip that %s', async (_, code, args, message) => {
    const executable = `${scratch({ pip: `#!/bin/sh\n${code}` })}/pip`;
    await expect(runTask(pip, { ...args, executable })).rejects.toThrow(message);
  });

  test("looks at the host's Python without starting pip", async () => {
    const { host } = project();
    const templar = { settle: (work) => work(), variable: () => '/usr/bin/python3' };
    expect(await runTask(pip, { name: 'pip' }, { host, templar })).toMatchObject({
      changed: false,
      stdout: expect.stringMatching(/^Requirement already satisfied: pip in \/usr\/.*-packages \([\d.]+\)\n$/),
      cmd: ['/usr/bin/python3', '-m', 'pip', 'install', 'pip'],
    });
    const before = host.roundTrips;
    const result = await runTask(pip, { name: 'zz-none', state: 'absent', executable: '/usr/bin/pip3' }, { host });
    expect(result).toMatchObject({ changed: false, stderr: 'WARNING: Skipping zz-none as it is not installed.\n' });
    expect(host.roundTrips - before).toBe(1);
  });

  test('names a missing program', async () => {
    const { host, common } = project();
    const args = { ...common, name: 'zz-lib', virtualenv_command: 'no-virtualenv' };
    await expect(runTask(pip, args, { host })).rejects.toThrow('does not have the program no-virtualenv');
  });
});
