import { dirname } from 'node:path';
import { addWindowsUser, pwsh, WINDOWS_HOST } from '../../test/support/powershell.ts';
import { SSH_PACKAGES } from '../../test/support/sshd.ts';
import { PLAY_FILES } from '../../test/windows/play.ts';
import { closeKeptConnections, fleetMachine } from '../fleet.ts';
import { assertSame, recapOf } from '../harness.ts';

export const packages = SSH_PACKAGES;
export const prepare = pwsh;

const ROOT = '/tmp/windows-site';

const tasksFor = (folder) => [
  { win_ping: {} },
  { win_file: { path: folder, state: 'directory' } },
  { win_copy: { src: 'greet.ps1', dest: `${folder}/greet.ps1` } },
  { win_template: { src: 'app.j2', dest: `${folder}/app.conf` } },
  { note: { path: `${folder}/note`, text: 'hello' } },
];

const FILES = {
  ...PLAY_FILES,
  hosts: `win ${WINDOWS_HOST}\n`,
  'site.yml': JSON.stringify([
    { hosts: 'win', gather_facts: false, tasks: [...'abcdef'].flatMap((name) => tasksFor(`${ROOT}/${name}`)) },
  ]),
};

export async function run(bench) {
  const bin = bench.flags.reference;
  if (!bin) return console.log('PowerShell modules need ansible-core and ansible.windows, so they are left out.');
  const machine = await fleetMachine();
  await addWindowsUser(machine);
  const cwd = bench.folder(FILES);
  const env = { PATH: [dirname(process.execPath), bin, '/usr/bin', '/bin'].join(':') };
  const measure = async (tool, reset) => {
    const before = () => Promise.all([machine.sh(reset), closeKeptConnections(machine)]);
    const timing = await bench.time(tool, 'playbook', ['-i', 'hosts', 'site.yml'], { cwd, env, before });
    return (
      timing && {
        ...timing,
        left: [recapOf(timing), await machine.sh(`find ${ROOT} -type f -exec sha1sum {} + | sort`)],
      }
    );
  };
  for (const [state, reset] of Object.entries({ 'first run': `rm -rf ${ROOT}`, converged: ':' })) {
    const work = `30 tasks on a PowerShell host, ${state}`;
    const own = await measure(bench.fettle, reset);
    const reference = bench.compares(work) ? await measure(bench.reference, reset) : undefined;
    if (reference) assertSame('What the runs left', own.left, reference.left);
    bench.report(work, own, { 'ansible-core': reference });
  }
}
