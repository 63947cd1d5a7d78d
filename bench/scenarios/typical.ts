import { join } from 'node:path';
import { fleetInventory, SSH_PACKAGES } from '../../test/support/sshd.ts';
import { describeTree, fleetMachine } from '../fleet.ts';
import { assertSame, recapOf } from '../harness.ts';

export const packages = [...SSH_PACKAGES, 'python3'];

const PLAY = join(import.meta.dirname, '../typical-play/site.yml');
const ROOT = '/srv/typical';

export async function run(bench) {
  const machine = await fleetMachine();
  const cwd = bench.folder({ hosts: fleetInventory(20) });
  const measure = async (tool) => {
    if (!tool) return {};
    const play = (before) =>
      bench.time(tool, 'playbook', ['-i', 'hosts', '-f', '20', '-e', `root=${ROOT}`, PLAY], { cwd, before });
    const first = await play(() => machine.sh(`rm -rf ${ROOT}`));
    const converged = await play();
    return { first, converged, left: [recapOf(first), recapOf(converged), await describeTree(machine, ROOT)] };
  };
  const [own, reference] = [await measure(bench.fettle), await measure(bench.reference)];
  if (bench.reference) assertSame('What the runs left', own.left, reference.left);
  bench.report('Typical play, 20 hosts, converged', own.converged, { 'ansible-core': reference.converged });
  bench.report('Typical play, 20 hosts, first run', own.first, { 'ansible-core': reference.first });
}
