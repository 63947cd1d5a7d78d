// The typical play over SSH. Ansible has pipelining, its default ControlPersist, and as many forks as fettle.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { runPlaybook } from '../../dist/index.js';
import { fleetAddress, fleetInventory, SSH_PACKAGES, startRelay, USER_KEY } from '../../test/support/sshd.ts';
import {
  closeKeptConnections,
  describeTree,
  FORKS,
  fleetMachine,
  TYPICAL_PLAY,
  TYPICAL_ROOT,
  timeBareSsh,
} from '../fleet.ts';
import { assertSame, medianOf, recapOf } from '../harness.ts';

export const packages = [...SSH_PACKAGES, 'python3'];

const FAR_PORT = 2200;

const PYINFRA_DEPLOY = join(import.meta.dirname, '../typical-pyinfra/deploy.py');

const ROWS = [
  { work: 'Typical play, 20 hosts, first run', hosts: 20, port: 22, isFirst: true },
  { work: 'Typical play, 20 hosts, converged', hosts: 20, port: 22 },
  { work: 'Typical play, 1 host, converged', hosts: 1, port: 22 },
  { work: 'Typical play, 2 hosts 50 ms away, converged', hosts: 2, port: FAR_PORT },
];

/** The same work as pyinfra operations, which must leave the same files. */
function timePyinfra(bench, { hosts, port }, before) {
  const fleet = Array.from({ length: 20 }, (_, index) => fleetAddress(index));
  const login = { ssh_user: 'deploy', ssh_port: port, ssh_key: USER_KEY, root: TYPICAL_ROOT, peers: fleet.slice(0, 5) };
  const entries = fleet
    .slice(0, hosts)
    .map((address, index) => `("host${index}", ${JSON.stringify({ ssh_hostname: address, ...login })})`);
  const cwd = bench.folder({ 'inventory.py': `fleet = [${entries}]\n` });
  const argv = [bench.flags.pyinfra, '-y', '--sudo', '--parallel', `${FORKS}`, 'inventory.py', PYINFRA_DEPLOY];
  return bench.median(argv, { cwd, before });
}

function setUp(machine, { hosts, port, isFirst }) {
  const limit = Array.from({ length: hosts }, (_, index) => `host${index}`).join();
  const variables = `root=${TYPICAL_ROOT} ansible_port=${port}`;
  const before = async () => {
    await closeKeptConnections(machine);
    if (isFirst) await machine.sh(`rm -rf ${TYPICAL_ROOT}`);
  };
  const args = ['-i', 'hosts', '-l', limit, '-f', `${FORKS}`, '-e', variables, TYPICAL_PLAY];
  return { limit, variables, before, args };
}

async function measure(bench, machine, cwd, row) {
  const { work, hosts, port, isFirst } = row;
  const { limit, variables, before, args } = setUp(machine, row);
  const withTree = async (timing) => timing && { ...timing, tree: await describeTree(machine, TYPICAL_ROOT) };
  const play = async (tool) => withTree(await bench.time(tool, 'playbook', args, { cwd, before }));
  const settings = { inventory: ['hosts'], forks: FORKS };
  const untimed = () => runPlaybook(TYPICAL_PLAY, { cwd, settings, limit, extraVars: [variables] });

  if (!isFirst) await untimed();
  const own = await play(bench.fettle);
  await before();
  const { roundTrips } = await untimed();
  const floor = await timeBareSsh(bench, { hosts, port, roundTrips, become: true });
  const others = {};
  for (const tool of bench.compares(work) ? [bench.mitogen, bench.reference].filter(Boolean) : []) {
    others[tool.name] = await play(tool);
    assertSame(`${tool.name}'s recap`, recapOf(own), recapOf(others[tool.name]));
  }
  if (bench.compares(work) && bench.flags.pyinfra)
    others.pyinfra = await withTree(await timePyinfra(bench, row, before));
  for (const [name, { tree }] of Object.entries(others)) assertSame(`What ${name} left`, own.tree, tree);
  const note = `${Math.round(roundTrips / hosts)} round trips a host, ${FORKS} forks`;
  bench.report(work, own, { ...others, 'bare ssh2': floor }, note);
}

/** The cost is the median over pairs of runs, since it is smaller than the machine's drift. */
async function measureJournal(bench, machine, cwd, row) {
  const { args, before } = setUp(machine, row);
  const [without, recorded] = [[], []];
  const time = async (flags) => {
    await before();
    return bench.once([bench.fettle.program('playbook'), ...args, ...flags], { cwd });
  };
  const journal = ['--journal', 'journal'];
  await time(journal);
  for (let run = 0; run < bench.runs * 4; run++) {
    const pair = [async () => without.push(await time([])), async () => recorded.push(await time(journal))];
    for (const one of run % 2 ? pair : pair.reverse()) await one();
  }
  const [plain, own] = [medianOf(without), medianOf(recorded)];
  assertSame('The recap', recapOf(plain), recapOf(own));
  const ratios = recorded.map(({ seconds }, run) => seconds / without[run].seconds).sort((a, b) => a - b);
  const cost = ((ratios[ratios.length >> 1] - 1) * 100).toFixed(1);
  const kilobytes = Math.round(statSync(join(cwd, 'journal')).size / 1000);
  bench.report(withJournal(row), own, { 'no journal': plain }, `it costs ${cost}%, and has ${kilobytes} kB`);
}

const withJournal = ({ work }) => `${work}, with a journal`;

export async function run(bench) {
  const machine = await fleetMachine();
  await startRelay(machine, { port: FAR_PORT, delayMs: 25 });
  const cwd = bench.folder({ hosts: fleetInventory(20) });
  try {
    for (const row of ROWS) if (bench.wants(row.work)) await measure(bench, machine, cwd, row);
    for (const row of ROWS) if (bench.wants(withJournal(row))) await measureJournal(bench, machine, cwd, row);
  } finally {
    await machine.stop();
  }
}
