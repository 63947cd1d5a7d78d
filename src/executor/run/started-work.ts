import { MASK } from '../../events/masking/masker.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { Play } from '../../playbook/play.ts';
import type { Playbook } from '../../playbook/playbook.ts';
import { Task } from '../../playbook/task.ts';
import type { PlayInfo, TaskInfo } from '../../plugin/events.ts';
import type { RunView } from '../../plugin/hosted-callback.ts';
import { asWritten } from '../../values/deferred.ts';
import { fromPlain, type PlainObject } from '../../values/plain.ts';
import { positionsOf } from '../../values/positions.ts';
import type { Dict, Value } from '../../values/value.ts';
import type { PlayHosts } from '../../variables/play-hosts.ts';
import { PlayVariables } from '../../variables/play-variables.ts';
import type { TaskOutcome } from '../task/outcome.ts';
import { commandLineOf } from './command-line.ts';
import type { Run } from './run.ts';

const FACT_LEVELS = ['facts', 'cacheable'];

/** Remembers the plays and tasks that a run has begun, for callbacks that ask about them later. */
export class StartedWork implements RunView {
  readonly #plays = new Map<string, { play: Play; pattern: readonly string[]; hosts: PlayHosts; answers: Dict }>();
  readonly #tasks = new Map<string, Task>();
  /** The variables that tasks with hidden results have set, for any host. */
  readonly #hidden = new Set<Value>();
  readonly #hiddenTasks = new Set<string>();
  readonly #holds: Promise<void>[] = [];

  constructor(
    private readonly run: Run,
    private readonly playbooks: readonly Playbook[],
  ) {}

  notePlay(play: Play, pattern: readonly string[], answers: Dict, hosts: PlayHosts): void {
    this.#plays.set(play.lineage.id, { play, pattern, hosts, answers });
  }

  noteTask(task: Task): void {
    this.#tasks.set(task.id, task);
  }

  noteOutcome({ register }: Task, { noLog, registered = new Map(), assignments }: TaskOutcome): void {
    if (!noLog) return;
    const assigned = assignments.flatMap(({ values, level }) => [
      ...values.keys(),
      ...(FACT_LEVELS.includes(level) ? ['ansible_facts'] : []),
    ]);
    for (const name of [register ?? null, ...registered.keys(), ...assigned]) this.#hidden.add(name);
  }

  holdPlay(until: Promise<void>): void {
    this.#holds.push(until);
  }

  async released(): Promise<void> {
    await Promise.all(this.#holds.splice(0));
  }

  get inventory(): Inventory {
    return this.run.inventory;
  }

  changeInventory(change: (inventory: Inventory) => void): void {
    change(this.inventory);
    this.inventory.reconcile();
    this.run.variables.hostvars.forgetAll();
  }

  merged(sources: readonly Dict[]): Dict {
    return asWritten(new Map(sources.flatMap((values) => [...withoutVaulted(values)])));
  }

  extraVariables(): Dict {
    return this.merged(this.run.variables.extra.map(({ values }) => values).toReversed());
  }

  options(): Dict {
    return new Map([...fromPlain(this.#operands()), ...commandLineOf(this.run)]);
  }

  #operands(): PlainObject {
    const [first] = this.playbooks;
    const play = first?.name === '__adhoc_playbook__' ? first.plays[0] : undefined;
    const [task] = play?.sections.flat() ?? [];
    if (!play || !(task instanceof Task)) return { args: this.playbooks.map(({ name }) => name) };
    const [module_name = null, module_args = null] = [...asWritten(task.fields.dict)][0] ?? [];
    return { args: asWritten(play.hosts.value), module_name, module_args: module_args ?? '' };
  }

  files(): string[] {
    return this.run.project.files.dataFiles().filter((path) => !path.endsWith('/meta/runtime.yml'));
  }

  play({ id }: PlayInfo): Dict {
    const { play, pattern = [] } = this.#plays.get(id) ?? {};
    if (!play) return new Map();
    const list = (key: string) => play.fields.oneOrMore(key).map(({ value }) => value);
    return asWritten(
      new Map<Value, Value>([
        ...keywordsOf(play),
        ['hosts', [...pattern]],
        ['serial', list('serial')],
        ['vars', withoutVaulted(play.fields.mapping('vars')?.dict)],
        ['task_count', ['pre_tasks', 'tasks', 'post_tasks'].flatMap(list).length],
      ]),
    );
  }

  task({ id, args }: TaskInfo): Dict {
    const task = this.#tasks.get(id);
    if (!task) return new Map();
    const { loop, lineage, fields } = task;
    const isHidden = args === undefined;
    const described = new Map<Value, Value>([
      ...keywordsOf(task),
      ['no_log', isHidden],
      ['loop', loop ? (isHidden ? [MASK] : loop.value) : null],
      ['loop_with', loop?.lookup ?? null],
      ['register', task.register ?? null],
      ['role_path', lineage.role?.path ?? null],
    ]);
    if (isHidden) {
      this.#hiddenTasks.add(id);
      return asWritten(described);
    }
    const { until, changedWhen, failedWhen } = task;
    const conditions = { when: lineage.when, until, changed_when: changedWhen, failed_when: failedWhen };
    for (const [name, list] of Object.entries(conditions)) described.set(name, [...list]);
    described.set('written', withoutVaulted(fields.dict));
    return asWritten(described.set('vars', withoutVaulted(fields.mapping('vars')?.dict)));
  }

  host(name: string): Dict {
    const { inventory } = this.run;
    const host = inventory.host(name);
    const source = fromPlain({
      inventory_file: host?.source?.file ?? null,
      inventory_dir: host?.source?.folder ?? null,
    });
    return new Map<Value, Value>([
      ['vars', this.merged([source, ...(host?.variables ?? [])])],
      ['groups', host ? [...inventory.membership(host).names, 'all'] : []],
    ]);
  }

  async variables(of: Parameters<RunView['variables']>[0]): Promise<Dict> {
    const { variables, inventory } = this.run;
    const started = this.#plays.get(of.play ?? '');
    const host = of.host === undefined ? undefined : inventory.host(of.host);
    // Not those of the run, whose tasks must never find them half loaded.
    const play = started && new PlayVariables(variables, started.play, started.hosts, started.answers);
    await play?.prepare(host);
    const task = this.#tasks.get(of.task ?? '');
    const scope = variables.scope({ host, play, lineage: task?.lineage });
    const own = task && this.#hiddenTasks.has(task.id) ? task.fields.mapping('vars')?.dict.keys() : undefined;
    const hidden = new Set([
      ...this.#hidden,
      ...(own ?? []),
      ...scope.layers().flatMap(({ values }) => vaultedNames(values)),
    ]);
    const names = [...scope.names()].filter((name) => name !== 'hostvars' && name !== 'vars');
    return new Map(names.map((name) => [name, hidden.has(name) ? MASK : (scope.get(name) ?? null)]));
  }
}

const keywordsOf = ({ lineage }: Play | Task): [Value, Value][] =>
  Object.entries(lineage.keywords).flatMap(([name, given]): [Value, Value][] => (given ? [[name, given.value]] : []));

/** A vault's values are hidden by where they come from, since some are too short to be masked by their text. */
function vaultedNames(values: Dict): Value[] {
  return positionsOf(values)?.span?.file.secret ? [...values.keys()] : [];
}

function withoutVaulted(values: Dict = new Map()): Dict {
  return new Map([...values, ...vaultedNames(values).map((name) => [name, MASK] as const)]);
}
