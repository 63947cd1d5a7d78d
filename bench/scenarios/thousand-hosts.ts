// The typical play on 1,000 SSH hosts, with fettle's default forks. Ansible is left out: it would take hours.
import { fleetInventory, SSH_PACKAGES } from '../../test/support/sshd.ts';
import { fleetMachine, TYPICAL_PLAY, TYPICAL_ROOT } from '../fleet.ts';
import { assertSame, recapOf } from '../harness.ts';

export const packages = SSH_PACKAGES;

const HOSTS = 1000;

export async function run(bench) {
  await fleetMachine();
  const cwd = bench.folder({ hosts: fleetInventory(HOSTS) });
  const argv = [bench.fettle.program('playbook'), '-i', 'hosts', '-e', `root=${TYPICAL_ROOT}`, TYPICAL_PLAY];
  const timing = await bench.once(argv, { cwd });
  const finished = recapOf(timing).filter((line) => line.includes(' ok=19 changed=13 '));
  assertSame('The number of hosts that finished', finished.length, HOSTS);
  bench.report('Typical play, 1,000 hosts, first run', timing);
}
