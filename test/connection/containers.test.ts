import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { cli, scratch } from '../support/cli.ts';
import { describeWith } from '../support/packages.ts';
import { ENGINE_PACKAGES, PASSWORD, startContainer, startEngines } from './engines.ts';
import { failed, play, testHosts, unreachable } from './fleet.ts';

describeWith({ root: true, packages: ENGINE_PACKAGES }, 'containers', () => {
  const lab = {};
  beforeAll(async () => {
    lab.machine = await startEngines();
    await lab.machine.sh('head -c 30M /dev/urandom >/lab/blob');
  });
  afterAll(() => lab.machine?.stop());

  describe.each([
    ['docker', 'ansible_docker_working_dir', '-H unix:///run/no-engine.sock', 'no-engine.sock'],
    ['podman', 'ansible_podman_working_directory', '--no-such-flag', 'no-such-flag'],
  ])('%s', (engine, workingFolder, badArguments, complaint) => {
    const inside = (name, more) => ({ ansible_connection: engine, ansible_host: name, ...more });
    const sudo = (user, more) =>
      inside('debian', { ansible_user: user, ansible_become: true, ansible_become_password: PASSWORD, ...more });
    const su = { ansible_become: true, ansible_become_method: 'su', ansible_become_user: 'app' };
    const as = (user, image) => ({ stdout: `${user}\n${image}\nin\r\x03\x04`, stderr: 'err', rc: 0 });

    testHosts(lab, { shell: 'id -un; cat /image -; echo err >&2', args: { stdin: 'in\r\x03\x04' } }, [
      ['runs a command with BusyBox', inside('busybox'), as('root', 'busybox')],
      ['runs a command as ansible_user', inside('debian', { ansible_user: 'app' }), as('app', 'debian')],
      ['becomes with su', inside('debian', su), as('app', 'debian')],
      ['becomes with sudo and a password', sudo('app'), as('root', 'debian')],
      ['becomes on a terminal', sudo('ttyonly'), as('root', 'debian')],
      [
        'reports a wrong password on a terminal',
        sudo('ttyonly', { ansible_become_password: 'x' }),
        failed('Incorrect'),
      ],
      ['reports a container that does not exist', inside('absent'), unreachable('absent')],
      [
        'gives the client its extra arguments',
        inside('busybox', { [`ansible_${engine}_extra_args`]: badArguments }),
        unreachable(complaint),
      ],
    ]);

    test('passes variables that would steer the client itself, and a working folder', async () => {
      const variables = { TOKEN: 'two words', UID: '77', PATH: '/bin', DOCKER_HOST: 'unix:///run/no-engine.sock' };
      const host = inside('busybox', { [`ansible_${engine}_extra_env`]: variables, [workingFolder]: '/etc' });
      const { results } = await play(lab.machine, { host }, [{ shell: 'echo "$TOKEN $UID $PATH $DOCKER_HOST"; pwd' }]);
      expect(results.host.stdout).toBe(`${Object.values(variables).join(' ')}\n/etc`);
    });

    test('copies a large file there and back, and changes nothing the second time', async () => {
      const copy = { copy: { src: '/lab/blob', dest: '/tmp/copy' } };
      const fetch = { fetch: { src: '/tmp/copy', dest: `/lab/${engine}-{{ inventory_hostname }}`, flat: true } };
      const hosts = { plain: inside('busybox'), terminal: sudo('ttyonly') };
      const { rc, steps } = await play(lab.machine, hosts, [copy, copy, fetch]);
      expect([rc, steps.map(({ plain, terminal }) => [plain.changed, terminal.changed])]).toEqual([
        0,
        [true, false, true].map((changed) => [changed, changed]),
      ]);
      await lab.machine.sh(`for copy in ${engine}-*; do cmp blob $copy; done; test ! -e /tmp/copy`, { cwd: '/lab' });
    });

    test('leaves no shell behind, even on a terminal', async () => {
      expect((await play(lab.machine, { plain: sudo('app'), terminal: sudo('ttyonly') }, [{ ping: {} }])).rc).toBe(0);
      const living = `${engine} exec debian sh -c 'cat /proc/[0-9]*/stat' | awk '$3 != "Z" { print $2 }'`;
      await expect
        .poll(async () => (await lab.machine.sh(living)).match(/\((script|sudo|dd)\)/g), { timeout: 60_000 })
        .toBeNull();
    });

    test('finds a container unreachable once it has stopped, during a task or before', async () => {
      await startContainer(lab.machine, engine, 'busybox', 'doomed');
      const hosts = { doomed: inside('doomed') };
      const running = play(lab.machine, hosts, [{ shell: 'touch /tmp/begun; sleep 9999' }]);
      await lab.machine.sh(
        `until ${engine} exec doomed test -e /tmp/begun; do sleep 0.05; done; ${engine} kill doomed`,
      );
      expect(await running).toMatchObject({ rc: 4, results: { doomed: { unreachable: true } } });
      await lab.machine.sh(`${engine} wait doomed`);
      const { rc, results } = await play(lab.machine, hosts, [{ ping: {} }]);
      expect([rc, results.doomed]).toMatchObject([4, unreachable('running')]);
    });
  });
});

// There is no cluster to test with. This stands in for kubectl: it records its command line, and runs the command.
const KUBECTL = `#!/bin/sh
line=
while [ "$1" != /bin/sh ]; do line="$line $1"; shift; done
echo "$line" >"$HOME/called"
exec "$@"
`;

test('the kubectl connection builds its command line', async () => {
  const cwd = scratch({ 'bin/kubectl': KUBECTL });
  const variables = {
    ansible_kubectl_namespace: 'ns',
    ansible_kubectl_container: 'c',
    ansible_kubectl_local_env_vars: { TOKEN: 'hidden' },
  };
  const args = ['box', '-i', 'box,', '-c', 'kubectl', '-e', JSON.stringify(variables), '-a', 'printenv TOKEN'];
  const { stdout } = await cli(['fettle', ...args], { cwd, env: { PATH: `${cwd}/bin:${process.env.PATH}` } });
  expect([stdout, readFileSync(join(cwd, 'called'), 'utf8').trim()]).toEqual([
    'box | CHANGED | rc=0 >>\nhidden\n',
    '--namespace ns exec -i pod/box -c c --',
  ]);
});
