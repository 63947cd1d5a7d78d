// Random plays whose commands each log a line, so that a run shows what it did, how often and with which variables.
// Their own failures are all rescued or ignored. The same seed gives the same play.
import { Dice } from '../play-generator.ts';

const HOSTS = ['a', 'b', 'c'];
const HANDLERS = ['first', 'second'];

/** Logs its argument. If the file `trap` names that line, it first does what the trap says, once. */
const WORK = `#!/bin/sh
if [ -e trap ] && { read -r line; read -r action; } <trap && [ "$line" = "$1" ]; then
  rm trap
  echo sprung >>log
  eval "$action"
fi
echo "$1" >>log
echo "$1" | cut -d' ' -f2
`;

/** A line ends in marks: `fatal` if its failure would end the host's run, `cleanup` if it may follow such a failure. */
class Generator {
  files = { work: WORK };
  count = 0;

  constructor(seed) {
    this.dice = new Dice(seed);
    this.isFree = this.dice.chance(0.15);
  }

  someHosts() {
    const { chance, pick } = this.dice;
    return `inventory_hostname in ${JSON.stringify([pick(HOSTS), ...HOSTS.filter(() => chance(0.4))])}`;
  }

  file(path, tasks) {
    this.files[path] = JSON.stringify(tasks, null, 1);
    return path;
  }

  steps(place, most = 3) {
    return Array.from({ length: 1 + Math.floor(this.dice.next() * most) }, () => this.step(place)).flat();
  }

  step(outer) {
    const { pick, maybe } = this.dice;
    const plain = ['command', 'command', 'command', 'loop', 'copy', 'remember', 'once', 'fail', 'meta', 'group'];
    const nested = ['block', 'block', 'block', 'retried', 'include', 'include', 'role'];
    const kind = pick(outer.depth > 2 ? plain : [...plain, ...nested]);
    const when = maybe(0.15, () => this.someHosts());
    const place = { ...outer, depth: outer.depth + 1, isConditional: outer.isConditional || when !== undefined };
    return { name: `${kind} ${++this.count}`, when, ...this[kind](place) };
  }

  work({ isRescued, isCleanup }, who, what) {
    const marks = [isRescued ? [] : 'fatal', isCleanup ? 'cleanup' : []].flat();
    return { command: { argv: ['./work', [who, `task${++this.count}`, what, ...marks].join(' ')] } };
  }

  command(place) {
    const { maybe, pick } = this.dice;
    return {
      ...this.work(place, '{{ inventory_hostname }}', '{{ seen }} {{ last.stdout | default("-") }} {{ round }}'),
      register: maybe(0.5, () => 'last'),
      notify: maybe(0.3, () => pick(HANDLERS)),
    };
  }

  loop(place) {
    const { maybe, pick } = this.dice;
    return {
      ...this.work(place, '{{ inventory_hostname }}', '{{ seen }} {{ item }} {{ round }}'),
      loop: pick([[1, 2, 3], ['x', 'x', 'y'], '{{ groups.all[:3] }}']),
      register: 'many',
      notify: maybe(0.3, () => pick(HANDLERS)),
    };
  }

  copy({ isCleanup }) {
    const content = isCleanup
      ? 'tidy'
      : '{{ seen }} {{ many.results | default([]) | map(attribute="stdout", default="") }}';
    const dest = `out/{{ inventory_hostname }}-${this.count}-{{ round }}`;
    return { copy: { content, dest }, notify: this.dice.maybe(0.5, () => this.dice.pick(HANDLERS)) };
  }

  remember() {
    const parts = `seen ~ ${this.count} ~ last.stdout | default("") ~ shared.stdout | default("")`;
    return { set_fact: { seen: `h{{ ((${parts}) | hash)[:6] }}` } };
  }

  /** Under a condition, what it does would depend on which host is the first. */
  once(place) {
    if (this.isFree || place.isConditional || place.isCleanup) return this.command(place);
    return {
      ...this.work(place, 'once', '{{ round }}'),
      run_once: true,
      register: place.depth === 1 ? 'shared' : undefined,
    };
  }

  fail({ isRescued, isFatal, isConditional }) {
    // Under any_errors_fatal, hosts that are elsewhere would have no rescue.
    const isIgnored = !isRescued || (isFatal && isConditional) || this.dice.chance(0.2);
    return { fail: null, when: this.someHosts(), ignore_errors: isIgnored };
  }

  meta({ isRescued }) {
    if (this.dice.chance(0.2)) return { meta: 'end_host', when: `inventory_hostname == "${HOSTS.at(-1)}"` };
    return isRescued ? { debug: null } : { meta: 'flush_handlers' };
  }

  group() {
    return { group_by: { key: 'marked' }, changed_when: false };
  }

  block(place) {
    const { chance, maybe } = this.dice;
    const hasRescue = chance(0.5);
    return {
      ...maybe(0.25, () => ({ loop: [3, 4], loop_control: { loop_var: 'round' } })),
      block: this.steps({ ...place, isRescued: place.isRescued || hasRescue }),
      rescue: hasRescue
        ? [
            this.work(place, '{{ inventory_hostname }}', '{{ ansible_failed_task.name | default("another") }}'),
            ...this.steps(place, 2),
          ]
        : undefined,
      always: maybe(0.5, () => this.steps({ ...place, isCleanup: true }, 2)),
    };
  }

  /** It takes two attempts. A failure in the first would be retried, so none of its commands is `fatal`. */
  retried(place) {
    const [inside, tries] = [{ ...place, isRescued: true }, `tries${this.count}`];
    const count = { set_fact: { [tries]: `{{ ${tries} | default(0) + 1 }}` } };
    const block = [this.command(inside), count, this.remember(), this.loop(inside)];
    return { until: `${tries} is even`, retries: 1, delay: 0, block };
  }

  include(place) {
    const loop = this.dice.maybe(0.4, () => `{{ [1, 2] if ${this.someHosts()} else [2] }}`);
    const steps = this.steps({ ...place, isConditional: place.isConditional || loop !== undefined }, 2);
    const file = this.file(`tasks-${++this.count}.yml`, steps);
    if (loop) return { include_tasks: file, loop, loop_control: { loop_var: 'round' } };
    return { [this.dice.pick(['include_tasks', 'import_tasks'])]: file };
  }

  role(place) {
    const name = `role${++this.count}`;
    this.file(`roles/${name}/tasks/main.yml`, this.steps(place, 2));
    return { [this.dice.pick(['include_role', 'import_role'])]: { name } };
  }

  play(hosts) {
    const { maybe, pick } = this.dice;
    const top = { depth: 0, isConditional: hosts !== 'all', isFatal: !this.isFree && this.dice.chance(0.25) };
    return {
      hosts,
      gather_facts: false,
      vars: { seen: 'h0', round: 0 },
      strategy: this.isFree ? 'free' : undefined,
      serial: hosts === 'all' ? maybe(0.3, () => pick([1, 2, [1, 2], '50%'])) : undefined,
      force_handlers: maybe(0.3, () => true),
      any_errors_fatal: top.isFatal,
      max_fail_percentage: this.isFree ? undefined : maybe(0.15, () => pick([0, 40])),
      pre_tasks: maybe(0.3, () => this.steps({ ...top, depth: 2 }, 2)),
      tasks: [{ name: 'first', ...this.command(top) }, ...this.steps(top, 5)],
      handlers: HANDLERS.map((name) => ({
        name,
        ...this.work({ isCleanup: true }, '{{ inventory_hostname }}', '{{ seen }}'),
      })),
    };
  }
}

export function generatePlay(seed) {
  const generator = new Generator(seed);
  generator.file('site.yml', [generator.play('all'), generator.play('marked')]);
  return { files: { ...generator.files, 'out/.keep': '' }, inventory: `${HOSTS.join()},` };
}
