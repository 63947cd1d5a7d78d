// An ad-hoc ping of many hosts, which is nearly all logging in.
import { fleetInventory, SSH_PACKAGES } from '../../test/support/sshd.ts';
import { closeKeptConnections, FORKS, fleetMachine, timeBareSsh } from '../fleet.ts';
import { assertSame } from '../harness.ts';

export const packages = [...SSH_PACKAGES, 'python3'];

const HOSTS = 100;

export async function run(bench) {
  const machine = await fleetMachine();
  const options = { cwd: bench.folder({ hosts: fleetInventory(HOSTS) }), before: () => closeKeptConnections(machine) };
  const ping = async (tool) => {
    const timing = await bench.time(tool, '', ['fleet', '-i', 'hosts', '-f', `${FORKS}`, '-m', 'ping'], options);
    if (timing) assertSame(`The number of ${tool.name}'s answers`, timing.output.match(/"pong"/g)?.length, HOSTS);
    return timing;
  };
  const own = await ping(bench.fettle);
  const floor = await timeBareSsh(bench, { hosts: HOSTS, roundTrips: HOSTS });
  const others = { Mitogen: await ping(bench.mitogen), 'ansible-core': await ping(bench.reference) };
  bench.report(`Ad-hoc ping, ${HOSTS} hosts`, own, { ...others, 'bare ssh2': floor }, `${FORKS} forks`);
}
