// Random plays of nested blocks, failures, includes, roles, handlers and batches. The same seed gives the same play.
// It steers clear of two of Ansible's faults that docs/compatibility.md lists: an include's name must render without
// a host, and a handler notifies only later ones.

const HOSTS = ['a', 'b', 'c', 'd'];
const HANDLERS = ['first', 'second', 'third'];

export class Dice {
  constructor(seed) {
    this.state = Math.imul(seed + 1, 0x9e3779b1);
  }

  /** mulberry32 */
  next() {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  chance = (odds) => this.next() < odds;
  pick = (choices) => choices[Math.floor(this.next() * choices.length)];
  maybe = (odds, make) => (this.chance(odds) ? make() : undefined);
}

class Generator {
  files = {};
  count = 0;

  constructor(seed) {
    this.dice = new Dice(seed);
  }

  someHosts(odds) {
    const { chance, pick } = this.dice;
    return `inventory_hostname in ${JSON.stringify([...new Set([pick(HOSTS), ...HOSTS.filter(() => chance(odds))])])}`;
  }

  file(path, tasks) {
    this.files[path] = JSON.stringify(tasks, null, 1);
    return path;
  }

  steps(depth, most = 3) {
    return Array.from({ length: 1 + Math.floor(this.dice.next() * most) }, () => this.step(depth));
  }

  step(depth) {
    const { pick, maybe } = this.dice;
    const plain = ['task', 'task', 'notify', 'notify', 'fail', 'fail', 'meta'];
    const kind = pick(depth > 2 ? plain : [...plain, 'block', 'block', 'block', 'include', 'import', 'role']);
    const name = `${kind} ${++this.count}`;
    return { name, when: maybe(0.2, () => this.someHosts(0.5)), ...this[kind](depth + 1) };
  }

  task() {
    return { set_fact: { seen: 1 }, run_once: this.dice.maybe(0.1, () => true) };
  }

  notify() {
    return { set_fact: { seen: 1 }, changed_when: this.someHosts(0.5), notify: this.dice.pick([...HANDLERS, 'topic']) };
  }

  fail() {
    const { maybe } = this.dice;
    return {
      fail: null,
      when: this.someHosts(0.1),
      ignore_errors: maybe(0.15, () => true),
      run_once: maybe(0.04, () => true),
    };
  }

  meta() {
    const meta = this.dice.pick(['flush_handlers', 'flush_handlers', 'flush_handlers', 'noop', 'end_host']);
    return meta === 'end_host' ? { meta, when: this.someHosts(0) } : { meta };
  }

  block(depth) {
    const { maybe } = this.dice;
    const section = () => this.steps(depth, 2);
    return {
      block: this.steps(depth),
      rescue: maybe(0.55, section),
      always: maybe(0.45, section),
      any_errors_fatal: maybe(0.06, () => true),
    };
  }

  include(depth) {
    const { chance, maybe } = this.dice;
    const file = () => this.file(`tasks-${++this.count}.yml`, this.steps(depth, 2));
    const include_tasks = chance(0.4)
      ? `{{ '${file()}' if inventory_hostname is defined and ${this.someHosts(0.3)} else '${file()}' }}`
      : file();
    return { include_tasks, loop: maybe(0.2, () => `{{ [1, 2] if ${this.someHosts(0.3)} else [2] }}`) };
  }

  import(depth) {
    return { import_tasks: this.file(`tasks-${++this.count}.yml`, this.steps(depth, 2)) };
  }

  role(depth) {
    const name = `role${++this.count}`;
    this.file(`roles/${name}/tasks/main.yml`, this.steps(depth, 2));
    return { [this.dice.pick(['include_role', 'import_role'])]: { name } };
  }

  handler(name) {
    const { chance, maybe, pick } = this.dice;
    const listen = maybe(0.3, () => 'topic');
    if (chance(0.2)) return { name, listen, fail: null, when: this.someHosts(0.1) };
    if (chance(0.15)) {
      return {
        name,
        listen,
        include_tasks: this.file(`tasks-${++this.count}.yml`, [{ name: `in ${name}`, ...this.task() }]),
      };
    }
    return {
      name,
      listen,
      set_fact: { seen: 1 },
      changed_when: true,
      notify: maybe(0.3, () => pick([...HANDLERS.slice(HANDLERS.indexOf(name) + 1), 'listener'])),
    };
  }

  play() {
    const { maybe, pick } = this.dice;
    return {
      hosts: 'all',
      gather_facts: false,
      serial: maybe(0.25, () => pick([1, 2, 3, [1, 2], '50%'])),
      force_handlers: maybe(0.15, () => true),
      max_fail_percentage: maybe(0.1, () => pick([0, 25, 50])),
      pre_tasks: maybe(0.25, () => this.steps(2, 2)),
      tasks: this.steps(0, 4),
      post_tasks: maybe(0.25, () => this.steps(2, 2)),
      handlers: [
        ...HANDLERS.map((name) => this.handler(name)),
        { name: 'listener', listen: 'topic', set_fact: { seen: 1 } },
      ],
    };
  }
}

/** The files and the script of a case. */
export function generatePlay(seed) {
  const generator = new Generator(seed);
  const last = { hosts: 'all', gather_facts: false, tasks: [{ name: 'survivors', set_fact: { seen: 1 } }] };
  generator.file('site.yml', [generator.play(), last]);
  return { files: generator.files, script: `ansible-playbook -i ${HOSTS.join(',')} -c local site.yml; echo rc=$?` };
}
