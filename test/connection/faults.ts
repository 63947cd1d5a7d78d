import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { builtCommand } from '../support/machine.ts';
import { fleetAddress, prepareSsh, startRelay, startSshd } from '../support/sshd.ts';
import { KINDS, SECRET, TALKATIVE, UPLOADS } from './fault-kinds.ts';
import { onlyPackage } from './only-package.ts';

const PORTS = { plain: 2200, rekeying: 2201 };
const FOLDERS = ['jobs', 'root'];
const AT_WORK =
  "ps -eo stat=,args= | grep -E '^[^Z]\\S* +(/bin/sh|sudo|sshd: deploy|sleep|head|apt|\\S*dpkg|\\S*bin/cat)' || :";

/** Interrupts plays again and again, and gives what went wrong. */
export class FaultRun {
  readonly problems = [];
  /** For each kind of play, how many hosts had their link cut. */
  readonly cuts = Object.fromEntries(Object.keys(KINDS).map((kind) => [kind, 0]));
  kills = 0;
  readonly #hosts;
  /** What an undisturbed run takes: bytes for each address, and milliseconds. */
  #traffic;
  #milliseconds;

  constructor(
    private readonly machine,
    count,
  ) {
    const kinds = Object.keys(KINDS);
    this.#hosts = Array.from({ length: count }, (_, index) => {
      const kind = kinds[index % kinds.length];
      return { name: `host${index}`, address: fleetAddress(index), home: `/faults/host${index}`, kind, ...KINDS[kind] };
    });
  }

  async prepare() {
    const { machine } = this;
    await prepareSsh(machine);
    await machine.sh(onlyPackage('zz-talkative', TALKATIVE));
    await startSshd(machine);
    await startSshd(machine, { port: 23, settings: ['MaxStartups 2000', 'RekeyLimit 16K'] });
    const files = { cutsFile: '/lab/cuts.json', logFile: '/lab/traffic' };
    await startRelay(machine, { port: PORTS.plain, ...files });
    await startRelay(machine, { port: PORTS.rekeying, to: 23, ...files });
    const variablesOf = ({ address, home, kind, rekeys }) => ({
      ansible_host: address,
      ansible_port: rekeys ? PORTS.rekeying : PORTS.plain,
      ansible_async_dir: `${home}/jobs`,
      home,
      kind,
    });
    const hosts = Object.fromEntries(this.#hosts.map((host) => [host.name, variablesOf(host)]));
    const tasks = Object.entries(KINDS).map(([kind, { tasks }]) => ({ block: tasks, when: `kind == '${kind}'` }));
    const play = { hosts: 'all', gather_facts: false, strategy: 'free', become: true, remote_user: 'deploy', tasks };
    machine.write({
      '/lab/hosts.yml': JSON.stringify({ all: { hosts, vars: { again: false } } }),
      '/lab/site.yml': JSON.stringify([play]),
      ...Object.fromEntries(Object.entries(UPLOADS).map(([name, content]) => [`/lab/${name}`, content])),
    });
    await this.#reset();
    const start = Date.now();
    const output = await this.#play();
    this.#milliseconds = Date.now() - start;
    await this.#inspect('undisturbed', output, { isWhole: true });
    this.#traffic = Object.fromEntries(this.#connections().map((connection) => [connection.host, connection]));
  }

  /** Cuts each host's connection at a byte of its own. */
  async cut(seed) {
    await this.#reset();
    const cuts = this.#chances(seed, this.#hosts.length * 2);
    const cutOf = ({ address }, index) => {
      const direction = cuts[index * 2] < 0.5 ? 'down' : 'up';
      return [address, { direction, after: Math.ceil(this.#traffic[address][direction] * cuts[index * 2 + 1]), seed }];
    };
    this.machine.write({ '/lab/cuts.json': JSON.stringify(Object.fromEntries(this.#hosts.map(cutOf))) });
    await this.#inspect(`cut with seed ${seed}`, await this.#play());
    const wasCut = new Set(this.#connections().flatMap(({ host, isCut }) => (isCut ? host : [])));
    for (const { address, kind } of this.#hosts) if (wasCut.has(address)) this.cuts[kind]++;
  }

  /** Kills the controller at a moment between its start and the usual end of the play. */
  async kill(seed) {
    await this.#reset();
    const [chance] = this.#chances(seed, 1);
    const seconds = (((0.1 + 0.8 * chance) * this.#milliseconds) / 1000).toFixed(3);
    const output = await this.#play(['timeout', '--foreground', '-s', 'KILL', seconds]);
    if (!output.includes('PLAY RECAP')) this.kills++;
    await this.#inspect(`kill with seed ${seed}`, output);
  }

  /** Whatever a fault has left, the next run must finish the work. */
  async runAgain() {
    this.machine.write({ '/lab/cuts.json': '{}' });
    const output = await this.#play([], ['-e', '{again: true}']);
    if (/(unreachable|failed)=[1-9]/.test(output)) this.problems.push(`the next run failed:\n${output}`);
    for (const host of this.#hosts) {
      const due = host.done.filter((name) => name !== 'count' || host.kind === 'packages');
      this.#checkFiles('run again', host, due);
    }
  }

  #chances(seed, count) {
    return fc.sample(fc.noBias(fc.integer({ min: 1, max: 1e6 })), { seed, numRuns: count }).map((n) => n / 1e6);
  }

  #connections() {
    const lines = this.machine.read('/lab/traffic').split('\n');
    return lines.filter(Boolean).map((line) => JSON.parse(line));
  }

  async #play(prefix = [], flags = []) {
    const argv = [...prefix, builtCommand('fettle-playbook'), '-i', 'hosts.yml', 'site.yml', '-f', '50', ...flags];
    const child = this.machine.start(argv, { cwd: '/lab', stdio: ['ignore', 'pipe', 'pipe'] });
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    return stdout + stderr;
  }

  async #reset() {
    await this.machine.sh(`rm -rf /faults; mkdir -p ${this.#hosts.map(({ home }) => `${home}/jobs`).join(' ')}`);
    this.machine.write({ '/lab/cuts.json': '{}', '/lab/traffic': '' });
    for (const { home, old, support } of this.#hosts) {
      const files = Object.entries({ ...old, ...support?.(home) });
      this.machine.write(Object.fromEntries(files.map(([name, content]) => [`${home}/${name}`, content])));
    }
  }

  async #inspect(round, output, { isWhole } = { isWhole: false }) {
    const complain = (problem) => this.problems.push(`${round}: ${problem}`);
    for (let attempt = 0; attempt < 600 && (await this.machine.sh(AT_WORK)); attempt++) await sleep(100);
    const left = await this.machine.sh(AT_WORK);
    if (left) complain(`processes were left:\n${left}`);
    const leaks = await this.machine.sh(`grep -rlF ${SECRET} /faults --exclude=small || :`);
    if (leaks || output.includes(SECRET)) complain(`the secret is in ${leaks || 'the output'}`);
    if (/failed=[1-9]/.test(output))
      complain(`a fault was reported as a failure\n${output.match(/^fatal.*FAILED.*/gm)}`);
    for (const host of this.#hosts) {
      const reported = output.match(new RegExp(`^changed: \\[${host.name}\\]`, 'gm'))?.length ?? 0;
      const recap = new RegExp(`^${host.name} +: ok=(\\d+) +changed=(\\d+) +unreachable=(\\d)`, 'm').exec(output);
      const claimsAll = isWhole || recap?.[3] === '0';
      if (recap && (Number(recap[2]) !== reported || (claimsAll && reported !== host.done.length))) {
        complain(`the recap is false: ${recap[0]}, after ${reported} changes`);
      }
      this.#checkFiles(round, host, claimsAll ? host.done : host.done.slice(0, reported));
    }
  }

  #checkFiles(round, host, mustBeNew) {
    const folder = this.machine.path(host.home);
    const stray = readdirSync(folder).filter((name) => !(name in host.old) && !FOLDERS.includes(name));
    const damaged = Object.keys(host.old).filter((name) => {
      const content = readFileSync(`${folder}/${name}`, 'utf8');
      return content !== host.new[name] && (mustBeNew.includes(name) || content !== host.old[name]);
    });
    const faults = [...stray, ...damaged, ...(host.faultsIn?.(folder) ?? [])];
    if (faults.length > 0) this.problems.push(`${round}: ${host.name} (${host.kind}) is wrong in ${faults.join(', ')}`);
  }
}
