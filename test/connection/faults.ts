import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { builtCommand } from '../support/machine.ts';
import { fleetAddress, fleetInventory, prepareSsh, startRelay, startSshd } from '../support/sshd.ts';

const RELAY_PORT = 2200;
const UPLOAD = 'a line of the large file\n'.repeat(1600);
/** About what one host's play sends and receives, so that nearly every cut falls inside it. */
const TRAFFIC = { up: 56_000, down: 5000 };

/** Each file's only allowed contents: before the play, and after it. */
const STATES = {
  small: ['old\n', 'new content\n'],
  large: ['old\n', UPLOAD],
  edited: ['a=1\nb=2\n', 'a=1\nb=3\n'],
  // A command that was cut short would remove this, or make a folder of another name.
  keep: ['kept\n', 'kept\n'],
};
const MARK = 'the-whole-command-ran';

const PLAY = `
- hosts: fleet
  gather_facts: false
  strategy: free
  become: true
  vars: { home: "/faults/{{ inventory_hostname }}" }
  tasks:
    - copy: { content: "new content\\n", dest: "{{ home }}/small" }
    - lineinfile: { path: "{{ home }}/edited", regexp: ^b=, line: b=3 }
    - shell: sleep 0.05; rm -f {{ home }}/keep-not; mkdir {{ home }}/${MARK}
      args: { creates: "{{ home }}/${MARK}" }
    - copy: { src: /lab/upload, dest: "{{ home }}/large" }
`;

/** Interrupts a play again and again, and gives what went wrong. */
export class FaultRun {
  readonly problems = [];
  /** How many hosts were stopped before their play was over. */
  cuts = 0;
  kills = 0;
  #milliseconds = 1000;

  constructor(
    private readonly machine,
    private readonly hosts,
  ) {}

  async prepare() {
    await prepareSsh(this.machine);
    await startSshd(this.machine);
    await startRelay(this.machine, { port: RELAY_PORT, cutsFile: '/lab/cuts.json' });
    this.machine.write({ '/lab/site.yml': PLAY, '/lab/upload': UPLOAD, '/lab/hosts': fleetInventory(this.hosts) });
  }

  /** Cuts each host's connection at a byte of its own. */
  async cut(seed) {
    await this.#reset();
    const cuts = this.#chances(seed, this.hosts).map((chance, index) => {
      const direction = index % 3 === 0 ? 'down' : 'up';
      // Squaring gives the requests their share beside the upload.
      const after = Math.ceil(TRAFFIC[direction] * (direction === 'up' ? chance ** 2 : chance));
      return [fleetAddress(index), { direction, after }];
    });
    this.machine.write({ '/lab/cuts.json': JSON.stringify(Object.fromEntries(cuts)) });
    const { stdout } = await this.#play('-e', `ansible_port=${RELAY_PORT}`);
    this.cuts += stdout.match(/unreachable=1/g)?.length ?? 0;
    if (/failed=[1-9]/.test(stdout)) this.problems.push(`seed ${seed}: a cut was reported as a failure\n${stdout}`);
    await this.#inspect(`cut with seed ${seed}`);
  }

  /** Kills the controller at a moment between its start and the usual end of the play. */
  async kill(seed) {
    await this.#reset();
    const [chance] = this.#chances(seed, 1);
    const seconds = ((0.3 + 0.7 * chance) * this.#milliseconds) / 1000;
    const program = builtCommand('fettle-playbook');
    const argv = ['timeout', '--foreground', '-s', 'KILL', seconds.toFixed(3), program, '-i', 'hosts', 'site.yml'];
    const [rc] = await once(this.machine.start(argv, { cwd: '/lab', stdio: 'ignore' }), 'close');
    if (rc !== 0) this.kills++;
    await this.#inspect(`kill with seed ${seed}`);
  }

  #chances(seed, count) {
    return fc.sample(fc.noBias(fc.integer({ min: 1, max: 1e6 })), { seed, numRuns: count }).map((n) => n / 1e6);
  }

  #play(...args) {
    return this.machine.execute(['fettle-playbook', '-i', 'hosts', 'site.yml', ...args], { cwd: '/lab' });
  }

  #folders() {
    return Array.from({ length: this.hosts }, (_, index) => `/faults/host${index}`);
  }

  async #reset() {
    await this.machine.sh('rm -rf /faults');
    for (const folder of this.#folders()) {
      this.machine.write(Object.fromEntries(Object.entries(STATES).map(([name, [old]]) => [`${folder}/${name}`, old])));
    }
  }

  async #inspect(round) {
    const left = await this.#processesLeft();
    if (left) this.problems.push(`${round}: processes were left:\n${left}`);
    this.#checkFiles(round, false);
    const start = Date.now();
    const { rc, stdout } = await this.#play();
    this.#milliseconds = Date.now() - start;
    if (rc !== 0) this.problems.push(`${round}: the next run failed:\n${stdout}`);
    this.#checkFiles(`${round}, run again`, true);
  }

  async #processesLeft() {
    const list = "ps -eo stat=,args= | grep -E '^[^Z]\\S* +(/bin/sh|sudo|sshd: deploy|sleep|head|\\S*bin/cat)' || :";
    for (let attempt = 0; attempt < 100 && (await this.machine.sh(list)); attempt++) await sleep(100);
    return this.machine.sh(list);
  }

  #checkFiles(round, mustBeNew) {
    for (const folder of this.#folders()) {
      const names = readdirSync(this.machine.path(folder)).filter((name) => mustBeNew || name !== MARK);
      const expected = [...Object.keys(STATES), ...(mustBeNew ? [MARK] : [])];
      if (!isDeepStrictEqual(names.sort(), expected.sort())) this.problems.push(`${round}: ${folder} holds ${names}`);
      for (const [name, states] of Object.entries(STATES)) {
        const text = readFileSync(this.machine.path(`${folder}/${name}`), 'utf8');
        if (!states.slice(Number(mustBeNew)).includes(text)) {
          this.problems.push(`${round}: ${folder}/${name} is damaged`);
        }
      }
    }
  }
}
