import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { execute, REPOSITORY } from '../support/cli.ts';
import { Machine } from '../support/machine.ts';
import { describeWith } from '../support/packages.ts';
import { addUser, fleetInventory, prepareSsh, SSH_PACKAGES, startSshd } from '../support/sshd.ts';

const PLAY = join(REPOSITORY, 'bench/typical-play/site.yml');
const changes = (stdout) =>
  Array.from(stdout.matchAll(/ok=(\d+) +changed=(\d+)/g), ([, ok, changed]) => `${ok} ok, ${changed} changed`);

describeWith(
  { root: true, packages: [...SSH_PACKAGES, 'tcsh'] },
  'the typical play, over SSH, on hosts with no Python',
  () => {
    let machine;
    beforeAll(async () => {
      machine = await Machine.throwaway();
      await prepareSsh(machine);
      await addUser(machine, 'seashell', { shell: '/bin/tcsh', sudo: 'NOPASSWD: ALL' });
      await machine.sh('rm -f /usr/bin/python* /usr/local/bin/python*; ! command -v python3 python');
      await startSshd(machine);
    });
    afterAll(() => machine.stop());

    for (const user of ['deploy', 'seashell']) {
      test(`converges as ${user}`, async () => {
        machine.write({ '/srv/hosts': fleetInventory(2, { ansible_user: user }) });
        const run = async () =>
          changes(await machine.sh(`${REPOSITORY}/bin/fettle-playbook.js -i /srv/hosts -e root=/srv/${user} ${PLAY}`));
        expect(await run()).toEqual(['19 ok, 13 changed', '19 ok, 13 changed']);
        expect(await run()).toEqual(['18 ok, 0 changed', '18 ok, 0 changed']);
        expect(machine.read(`/srv/${user}/host1/etc/sites/shop.conf`)).toContain('listen = 127.1.0.2:8081');
      });
    }
  },
);

test('the demo changes things once', async () => {
  const { stdout } = await execute([process.execPath, 'scripts/demo.js'], { cwd: REPOSITORY });
  expect(changes(stdout)).toEqual(['6 ok, 5 changed', '6 ok, 5 changed', '5 ok, 0 changed', '5 ok, 0 changed']);
});
