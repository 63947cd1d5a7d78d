import { afterAll, beforeAll, expect, test } from 'vitest';
import { ENGINE_PACKAGES, PASSWORD, startEngines } from '../connection/engines.ts';
import { play, testHosts, unreachable } from '../connection/fleet.ts';
import { describeWithAnsible } from '../support/ansible-core.ts';

const inside = (name, more) => ({ ansible_connection: 'community.docker.docker_api', ansible_host: name, ...more });
const sudo = (user) =>
  inside('debian', { ansible_user: user, ansible_become: true, ansible_become_password: PASSWORD });
const as = (user, image) => ({ stdout: `${user}\n${image}\nin\r\x03\x04`, stderr: 'err', rc: 0 });

describeWithAnsible(
  'the docker_api connection, with a real engine',
  ({ env }) => {
    const lab = {};
    beforeAll(async () => {
      lab.machine = await startEngines();
    });
    afterAll(() => lab.machine?.stop());

    const rows = [
      ['runs a command with BusyBox', inside('busybox'), as('root', 'busybox')],
      ['runs a command as ansible_user', inside('debian', { ansible_user: 'app' }), as('app', 'debian')],
      ['becomes with a password', sudo('app'), as('root', 'debian')],
      ['becomes on a terminal', sudo('ttyonly'), as('root', 'debian')],
      ['reports a container that does not exist', inside('absent'), unreachable('absent')],
    ];
    testHosts(lab, { shell: 'id -un; cat /image -; echo err >&2', args: { stdin: 'in\r\x03\x04' } }, rows, { env });

    test('copies a file there and back, and changes nothing the second time', async () => {
      await lab.machine.sh('head -c 2M /dev/urandom >/lab/blob');
      const copy = { copy: { src: '/lab/blob', dest: '/tmp/copy' } };
      const fetch = { fetch: { src: '/tmp/copy', dest: '/lab/back', flat: true } };
      const { steps } = await play(lab.machine, { box: sudo('app') }, [copy, copy, fetch], { env });
      expect(steps.map(({ box }) => box.changed)).toEqual([true, false, true]);
      await lab.machine.sh('cmp /lab/blob /lab/back');
    });
  },
  { root: true, packages: ENGINE_PACKAGES, conda: ['ansible', 'requests'] },
);
