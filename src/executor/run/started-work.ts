import { MASK } from '../../events/masking/masker.ts';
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
import type { Run } from './run.ts';

/** Remembers the plays and tasks that a run has begun, for callbacks that ask about them later. */
export class StartedWork implements RunView {
  readonly #plays = new Map<string, { play: Play; hosts: PlayHosts; answers: Dict }>();
  readonly #tasks = new Map<string, Task>();

  constructor(
    private readonly run: Run,
    private readonly playbooks: readonly Playbook[],
  ) {}

  notePlay(play: Play, answers: Dict, hosts: PlayHosts): void {
    this.#plays.set(play.lineage.id, { play, hosts, answers });
  }

  noteTask(task: Task): void {
    this.#tasks.set(task.id, task);
  }

  options(): Dict {
    const { project, options, inventory, check, diff, tags } = this.run;
    const { settings } = project;
    return fromPlain({
      ...this.#operands(),
      become: settings.become,
      become_method: settings.becomeMethod,
      become_user: settings.becomeUser ?? null,
      check,
      connection: settings.transport,
      diff,
      extra_vars: (options.extraVars ?? []).filter((given) => typeof given === 'string'),
      flush_cache: options.flushCache ?? false,
      force_handlers: settings.forceHandlers,
      forks: settings.forks,
      inventory: [...inventory.sources],
      remote_user: settings.remoteUser ?? null,
      skip_tags: [...tags.skip],
      start_at_task: options.startAtTask ?? null,
      step: options.step ?? false,
      subset: options.limit ?? null,
      tags: [...tags.only],
      timeout: settings.timeout,
      verbosity: settings.verbosity,
    });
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
    const play = this.#plays.get(id)?.play;
    if (!play) return new Map();
    const list = (key: string) => play.fields.oneOrMore(key).map(({ value }) => value);
    return asWritten(
      new Map<Value, Value>([
        ...keywordsOf(play),
        ['hosts', list('hosts')],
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
    if (isHidden) return asWritten(described);
    const { until, changedWhen, failedWhen } = task;
    const conditions = { when: lineage.when, until, changed_when: changedWhen, failed_when: failedWhen };
    for (const [name, list] of Object.entries(conditions)) described.set(name, [...list]);
    return asWritten(described.set('vars', withoutVaulted(fields.mapping('vars')?.dict)));
  }

  host(name: string): Dict {
    const { inventory } = this.run;
    const host = inventory.host(name);
    const source = fromPlain({
      inventory_file: host?.source?.file ?? null,
      inventory_dir: host?.source?.folder ?? null,
    });
    const sources = [source, ...(host?.variables ?? [])];
    return new Map<Value, Value>([
      ['vars', asWritten(new Map(sources.flatMap((values) => [...withoutVaulted(values)])))],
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
    const scope = variables.scope({ host, play, lineage: this.#tasks.get(of.task ?? '')?.lineage });
    const hidden = new Set(scope.layers().flatMap(({ values }) => vaultedNames(values)));
    const names = [...scope.names()].filter((name) => name !== 'hostvars' && name !== 'vars');
    return new Map(names.map((name) => [name, hidden.has(name) ? MASK : (scope.get(name) ?? null)]));
  }
}

const keywordsOf = ({ lineage }: Play | Task): [Value, Value][] =>
  Object.entries(lineage.keywords).map(([name, { value }]) => [name, value]);

/** A vault's values are hidden by where they come from, since some are too short to be masked by their text. */
function vaultedNames(values: Dict): Value[] {
  return positionsOf(values)?.span?.file.secret ? [...values.keys()] : [];
}

function withoutVaulted(values: Dict = new Map()): Dict {
  return new Map([...values, ...vaultedNames(values).map((name) => [name, MASK] as const)]);
}
