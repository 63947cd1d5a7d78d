// What a playbook of project/ reports and leaves on the VM, in a form that two tools' runs can be compared by.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

/** None depends on another. */
export const PLAYBOOKS = ['files', 'trees', 'system', 'keys', 'python'];

export const PROJECT = fileURLToPath(new URL('project', import.meta.url));

export const fixtureOf = (name) => fileURLToPath(new URL(`fixtures/${name}.txt`, import.meta.url));

/** What belongs to the tools themselves, to the policy's store, to git and to other programs' backups is left out. */
const SURVEY = `find /etc /home /srv /var/spool/cron \
  \\( -name .ansible -o -path /etc/selinux -o -path '*/.git/*' -o -name '*.gpg~' -o -path '/etc/*-' \\) -prune -o -printf '%p %y %Z\\n'`;

const survey = async (vm) => (await vm.shell(SURVEY)).trimEnd().split('\n');

const withoutChance = (line) =>
  line.replace(/\.\d+\.[\d-]+@[\d:]+~/, '.BACKUP').replace(/temporary\.\w+/, 'temporary.RANDOM');

function describeTask({ task, hosts: { vm: result } }) {
  const outcome = result.failed || result.unreachable ? 'failed' : result.changed ? 'changed' : 'ok';
  const facts = Object.entries(result.ansible_facts?.ansible_selinux ?? {}).map((entry) => entry.join('='));
  const shown = result.secontext ?? result.stat?.selinux_context.join(' ') ?? facts.sort().join(' ');
  return [`${task.name}:`, outcome, shown].filter(Boolean).join(' ');
}

/** Runs `program`, which is ansible-playbook or fettle-playbook, and gives each task's outcome and result. */
export async function play(vm, program, playbook, env = {}) {
  const home = mkdtempSync(join(tmpdir(), 'fettle-vm-home-'));
  const [command, ...args] = vm.beside([program, '-i', vm.inventory, playbook]);
  const own = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: home, LANG: 'C.UTF-8' };
  const settings = { ANSIBLE_STDOUT_CALLBACK: 'ansible.posix.json', ANSIBLE_PIPELINING: '1' };
  const { stdout, stderr } = await promisify(execFile)(command, args, {
    cwd: home,
    env: { ...own, ...settings, ...env },
    maxBuffer: 1 << 28,
  }).catch((failure) => failure);
  rmSync(home, { recursive: true, force: true });
  if (!stdout.startsWith('{')) throw new Error(`${playbook} did not run: ${stdout}${stderr}`);
  return JSON.parse(stdout).plays.flatMap(({ tasks }) => tasks);
}

/** A line for each task, with its `secontext`, and then a line for each path that is new or has a new label. */
export async function labelsAfter(vm, program, name, env = {}) {
  const before = new Set(await survey(vm));
  const tasks = await play(vm, program, join(PROJECT, `${name}.yml`), env);
  const paths = (await survey(vm))
    .filter((line) => !before.has(line))
    .map(withoutChance)
    .sort();
  return { tasks, text: `${[...tasks.map(describeTask), '', ...paths].join('\n')}\n` };
}
