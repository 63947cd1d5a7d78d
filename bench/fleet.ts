import { join } from 'node:path';
import { Machine } from '../test/support/machine.ts';
import { fleetAddress, prepareSsh, startSshd, USER_KEY } from '../test/support/sshd.ts';

/** For every tool. Ansible's default of 5 would leave it waiting for hosts. */
export const FORKS = 20;

export const TYPICAL_PLAY = join(import.meta.dirname, 'typical-play/site.yml');
/** Where the typical play puts each host's folder. */
export const TYPICAL_ROOT = '/srv/typical';

/** The throwaway root that the scenario runs in, with one sshd that answers for every host. */
export async function fleetMachine() {
  const machine = new Machine();
  await prepareSsh(machine);
  await startSshd(machine);
  return machine;
}

/** Ansible's connections outlive it by a minute (ControlPersist). Closing them makes each run pay for its own logins. */
export const closeKeptConnections = (machine) =>
  machine.sh('for socket in ~/.ansible/cp/*; do ssh -S "$socket" -O exit host || true; done');

/** Times bare ssh2 making `roundTrips` in all, shared among the first `hosts` of the fleet. */
export function timeBareSsh(bench, { hosts, roundTrips, port = 22, become = false }) {
  const options = {
    addresses: Array.from({ length: hosts }, (_, index) => fleetAddress(index)),
    port,
    key: USER_KEY,
    command: become ? 'exec sudo -H -S -n -u root /bin/sh' : 'exec /bin/sh',
    roundTrips: Math.round(roundTrips / hosts),
    atOnce: FORKS,
  };
  return bench.median([process.execPath, join(import.meta.dirname, 'bare-ssh.cjs'), JSON.stringify(options)]);
}

/** Every path under a folder with its type, mode, owner and link target, and every file's checksum. */
export const describeTree = (machine, folder) =>
  machine.sh(
    `cd ${folder}; find . -printf '%p %y %m %u:%g %l\\n' | sort; find . -type f -exec sha1sum {} + | sort -k2`,
  );
