import { expect, test } from 'vitest';
import { describeWith } from '../support/packages.ts';
import { addUser, SSH_PACKAGES } from '../support/sshd.ts';
import { failed, play, sshMachine } from './fleet.ts';

const PASSWORD = 'open sesame';

/** Apple's and FreeBSD's script cannot be installed here. This refuses what they refuse. */
const BSD_SCRIPT = `#!/bin/sh
[ "$1" = -q ] || { echo "script: illegal option $1" >&2; exit 1; }
[ ! -S /dev/stdin ] || { echo 'script: tcgetattr/ioctl: Operation not supported on socket' >&2; exit 1; }
SHELL=$3 exec /usr/bin/script -qc "$5" "$2"
`;

async function prepare(machine) {
  await addUser(machine, 'ttyonly', { password: PASSWORD, sudo: 'ALL' });
  machine.write({ '/etc/sudoers.d/terminal': 'Defaults:ttyonly requiretty\n', '/lab/bsd/script': BSD_SCRIPT });
  await machine.sh(
    'mkdir /lab/none; cd /usr/bin; ln -s "$PWD/sudo" "$PWD/env" /lab/none; ln -s "$(command -v node)" /lab/none',
  );
}

describeWith({ root: true, packages: SSH_PACKAGES }, 'become on a terminal of the controller', () => {
  const lab = sshMachine(prepare);

  async function whoAmI(path, variables = {}) {
    const host = { ansible_connection: 'local', ansible_become: true, ansible_become_password: PASSWORD, ...variables };
    const prefix = ['setpriv', '--reuid=ttyonly', '--regid=ttyonly', '--init-groups', 'env', `PATH=${path}`];
    const env = { HOME: '/home/ttyonly' };
    return (await play(lab.machine, { host }, [{ command: 'id -un' }], { prefix, env })).results.host;
  }

  const usualPath = process.env.PATH;

  test.each([
    ["util-linux's", usualPath],
    ["Apple's or FreeBSD's", `/lab/bsd:${usualPath}`],
  ])('works with %s script, and leaves nothing running', async (_, path) => {
    expect(await whoAmI(path)).toMatchObject({ stdout: 'root' });
    const left = () => lab.machine.sh("cat /proc/[0-9]*/comm 2>/dev/null | grep -x 'script\\|sudo\\|dd' || true");
    await expect.poll(left, { timeout: 60_000 }).toBe('');
  });

  test('reports a refusal that comes on the terminal, rather than waiting', async () => {
    await lab.machine.sh("echo 'ttyonly ALL=(deploy) !ALL' >/etc/sudoers.d/z");
    expect(await whoAmI(usualPath, { ansible_become_user: 'deploy' })).toMatchObject(failed('not allowed'));
  });

  test('says when there is no script', async () => {
    expect(await whoAmI('/lab/none')).toMatchObject(failed('the program script is not installed'));
  });
});
