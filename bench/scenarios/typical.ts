// The typical play over SSH. Ansible has pipelining, its default ControlPersist, and as many forks as fettle.
import { runPlaybook } from '../../dist/index.js';
import { fleetInventory, SSH_PACKAGES, startRelay } from '../../test/support/sshd.ts';
import {
  closeKeptConnections,
  describeTree,
  FORKS,
  fleetMachine,
  TYPICAL_PLAY,
  TYPICAL_ROOT,
  timeBareSsh,
} from '../fleet.ts';
import { assertSame, recapOf } from '../harness.ts';
import { prepareMitogen } from '../mitogen.ts';

export const packages = [...SSH_PACKAGES, 'python3'];
export const prepare = prepareMitogen;

const FAR_PORT = 2200;

/** In this order: the first leaves the hosts converged for the rest. */
const ROWS = [
  { work: '20 hosts, first run', hosts: 20, port: 22, isFirst: true },
  { work: '20 hosts, converged', hosts: 20, port: 22 },
  { work: '1 host, converged', hosts: 1, port: 22 },
  { work: '2 hosts 50 ms away, converged', hosts: 2, port: FAR_PORT },
];

async function measure(bench, machine, cwd, { work, hosts, port, isFirst }) {
  const limit = Array.from({ length: hosts }, (_, index) => `host${index}`).join();
  const variables = `root=${TYPICAL_ROOT} ansible_port=${port}`;
  const before = async () => {
    await closeKeptConnections(machine);
    if (isFirst) await machine.sh(`rm -rf ${TYPICAL_ROOT}`);
  };
  const play = async (tool) => {
    const args = ['-i', 'hosts', '-l', limit, '-f', `${FORKS}`, '-e', variables, TYPICAL_PLAY];
    const timing = await bench.time(tool, 'playbook', args, { cwd, before });
    return timing && { ...timing, left: [recapOf(timing), await describeTree(machine, TYPICAL_ROOT)] };
  };

  const own = await play(bench.fettle);
  await before();
  const settings = { inventory: ['hosts'], forks: FORKS };
  const { roundTrips } = await runPlaybook(TYPICAL_PLAY, { cwd, settings, limit, extraVars: [variables] });
  const floor = await timeBareSsh(bench, { hosts, port, roundTrips, become: true });
  const others = { Mitogen: await play(bench.mitogen), 'ansible-core': await play(bench.reference) };
  for (const [name, other] of Object.entries(others)) if (other) assertSame(`What ${name} left`, own.left, other.left);
  const note = `${Math.round(roundTrips / hosts)} round trips a host, ${FORKS} forks`;
  bench.report(`Typical play, ${work}`, own, { ...others, 'bare ssh2': floor }, note);
}

export async function run(bench) {
  const machine = await fleetMachine();
  await startRelay(machine, { port: FAR_PORT, delayMs: 25 });
  const cwd = bench.folder({ hosts: fleetInventory(20) });
  try {
    for (const row of ROWS) await measure(bench, machine, cwd, row);
  } finally {
    await machine.stop();
  }
}
