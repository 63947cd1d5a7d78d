import { join } from 'node:path';
import { fleetInventory, SSH_PACKAGES } from '../../test/support/sshd.ts';
import { fleetMachine } from '../fleet.ts';
import { medianOf } from '../harness.ts';

export const packages = SSH_PACKAGES;

const PLAY = join(import.meta.dirname, '../typical-play/site.yml');
const PAIR = '    - debug: {msg: "on {{ inventory_hostname }}"}\n    - set_fact: {a: 1}\n';
const VAULT = ['--vault-password-file', 'password'];

/** What masking, the progress line and printing cost. */
export async function run(bench) {
  await fleetMachine();
  const cwd = bench.folder({
    hosts: fleetInventory(20),
    crowd: 'node[1:5000]\n',
    'results.yml': `- hosts: all\n  gather_facts: false\n  tasks:\n${PAIR.repeat(20)}`,
    'group_vars/all.yml': Array.from({ length: 100 }, (_, i) => `secret_${i}: ${crypto.randomUUID()}\n`).join(''),
    password: 'benchmark',
  });
  await bench.once([bench.fettle.program('vault'), 'encrypt', ...VAULT, 'group_vars/all.yml'], { cwd });

  const typical = [
    bench.fettle.program('playbook'),
    '-i',
    'hosts',
    '-f',
    '20',
    '-e',
    'root=/srv/output',
    ...VAULT,
    PLAY,
  ];
  const inTerminal = (argv, env) =>
    bench.once(['script', '-qefc', argv.map((word) => `'${word}'`).join(' '), '/dev/null'], {
      cwd,
      env: { TERM: 'xterm', ...env },
    });
  await bench.once(typical, { cwd });
  // The two take turns, since the difference is smaller than the machine's drift.
  const [defaults, bare] = [[], []];
  while (defaults.length < 2 * bench.runs + 1) {
    defaults.push(await inTerminal(typical));
    bare.push(await inTerminal([...typical, '--show-secrets'], { ANSIBLE_PROGRESS: 'false' }));
  }
  bench.report('Typical play in a terminal, 20 hosts, 100 secrets', medianOf(defaults), {
    'without masking and progress': medianOf(bare),
  });

  const results = (args, env) =>
    bench.time(bench.fettle, 'playbook', ['-i', 'crowd', ...VAULT, 'results.yml', ...args], { cwd, env });
  bench.report('200,000 results, 100 secrets', await results([]), {
    'without masking': await results(['--show-secrets']),
    'without printing': await results(['--show-secrets'], { ANSIBLE_STDOUT_CALLBACK: 'null' }),
  });
}
