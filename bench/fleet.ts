import { Machine } from '../test/support/machine.ts';
import { prepareSsh, startSshd } from '../test/support/sshd.ts';

let started;

/** The throwaway root that the benchmark runs in, with one sshd that answers for every host. */
export function fleetMachine() {
  started ??= (async () => {
    const machine = new Machine();
    await prepareSsh(machine);
    await startSshd(machine);
    return machine;
  })();
  return started;
}

/** Every path under a folder with its type, mode, owner and link target, and every file's checksum. */
export const describeTree = (machine, folder) =>
  machine.sh(
    `cd ${folder}; find . -printf '%p %y %m %u:%g %l\\n' | sort; find . -type f -exec sha1sum {} + | sort -k2`,
  );
