import { ALLOWED, type KeywordName } from '../../playbook/keywords.ts';
import { Handler, type Task } from '../../playbook/task.ts';
import type { TaskInfo } from '../../plugin/events.ts';
import { Undefined } from '../../template/model/undefined.ts';
import { asWritten } from '../../values/deferred.ts';
import { fromPlain } from '../../values/plain.ts';
import type { Dict, Value } from '../../values/value.ts';
import { type Inclusion, isSet, statusOf, type TaskOutcome } from '../task/outcome.ts';
import type { HostState } from './host-state.ts';
import type { TaskQueueManager } from './task-queue-manager.ts';

/** Acts on the results of one turn: variables, the recap, handlers, and where each host goes next. */
export class ResultRecorder {
  /** Hosts that failed or became unreachable in this turn. */
  readonly lost = new Set<HostState>();
  readonly inclusions = new Map<HostState, readonly Inclusion[]>();
  readonly #updates = new Map<HostState, TaskOutcome['updates']>();

  constructor(
    private readonly manager: TaskQueueManager,
    readonly task: Task,
    readonly info: TaskInfo,
    /** Under `run_once`, one host's variables are every host's. */
    private readonly isShared: boolean,
  ) {}

  record(state: HostState, outcome: TaskOutcome): void {
    const { run } = this.manager.parts;
    const { register, lineage, isInclude } = this.task;
    const { ignored, result } = outcome;
    const status = statusOf(outcome);
    const stats = run.stats.of(state.name);
    const hosts = this.isShared ? this.#sharers() : [state.name];
    const hasRun = status !== 'skipped' && status !== 'unreachable' && !this.task.isQuiet;
    if (hasRun && lineage.role) state.noteRoleRun(lineage.role.parts.identity);
    if (status === 'skipped') stats.skipped++;
    else if (ignored) stats.ignored++;
    else if (status === 'unreachable') this.#lose(state);
    else if (status === 'failed') this.#fail(state, outcome);
    else this.#succeed(state, outcome, hosts);
    if (outcome.mayChange || (status === 'changed' && !ignored)) this.#notify(state, outcome.notify);

    if (this.task.isQuiet && status === 'ok') return;
    if (ignored || status === 'ok' || status === 'changed') {
      // An include counts once for each file that it brings in.
      if (ignored || !isInclude) stats.ok++;
      if (isSet(result, 'changed')) stats.changed++;
    }
    run.started?.noteOutcome(this.task, outcome);
    if (register) for (const host of hosts) run.variables.set(host, register, result);
    for (const [name, value] of outcome.registered ?? []) {
      const known = value === undefined ? new Undefined(`'${name}' is undefined, as its task gave it no value`) : value;
      for (const host of hosts) run.variables.set(host, name, known);
    }
  }

  /** Once every host has had its turn, so that all saw the same groups, and join them in their own order. */
  applyUpdates(): void {
    const { additions, stats, variables } = this.manager.parts.run;
    additions.endTask();
    variables.hostvars.endTask();
    if (this.#updates.size === 0) return;
    for (const [, updates] of [...this.#updates].sort(([a], [b]) => a.order - b.order)) {
      for (const update of updates) {
        if (update.kind === 'stats') stats.addCustom(update);
        else additions.perform(update);
      }
    }
    variables.hostvars.forgetAll();
  }

  /** As in Ansible, hosts that have failed or ended are among them: others may still read their `hostvars`. */
  #sharers(): string[] {
    const { hosts, run } = this.manager.parts;
    return hosts.batch.filter((name) => !run.unreachable.has(name));
  }

  #succeed(state: HostState, outcome: TaskOutcome, hosts: readonly string[]): void {
    const { assignments, updates, inclusions } = outcome;
    const { variables } = this.manager.parts.run;
    for (const assignment of assignments) {
      for (const host of assignment.delegate === undefined ? hosts : [assignment.delegate]) {
        variables.assign(host, assignment);
      }
    }
    if (updates.length > 0) this.#updates.set(state, updates);
    if (inclusions.length > 0) this.inclusions.set(state, inclusions);
  }

  #notify(state: HostState, names: readonly string[]): void {
    for (const name of names) {
      if (this.task instanceof Handler) this.manager.makeDue(state, name);
      else state.notifications.add(name);
    }
  }

  #lose(state: HostState): void {
    const { run } = this.manager.parts;
    run.stats.of(state.name).unreachable++;
    state.suspend();
    this.manager.remove(state, run.unreachable);
    this.lost.add(state);
  }

  #fail(state: HostState, { result, error, isFinal }: TaskOutcome): void {
    const { run } = this.manager.parts;
    // One include can fail for several of its files.
    if (this.lost.has(state)) return;
    this.lost.add(state);
    const isRescued = this.manager.fail(state, { rescuable: !isFinal });
    // Ansible counts a file or role that cannot be loaded as a failure even when it is rescued.
    const isUnloadable = this.inclusions.has(state) && error?.code !== 'include-cycle';
    run.stats.of(state.name)[isRescued && !isUnloadable ? 'rescued' : 'failed']++;
    if (!isRescued) return;
    run.variables.set(state.name, 'ansible_failed_task', describeTask(this.task, this.info));
    run.variables.set(state.name, 'ansible_failed_result', result);
  }
}

/** `ansible_failed_task`: the keywords as written, under the name that the banner showed. */
function describeTask({ fields, invocation, lineage, name }: Task, info: TaskInfo): Dict {
  const inherited = Array.from(ALLOWED.task, (key): [Value, Value] => [
    key,
    lineage.keywords[key as KeywordName]?.value ?? null,
  ]);
  const own = fromPlain({
    name: name === undefined ? '' : lineage.role ? info.name.replace(`${lineage.role.name} : `, '') : info.name,
    action: info.action,
    args: invocation.args,
    tags: [...lineage.tags],
    when: lineage.when,
    register: fields.get('register') ?? null,
  });
  const written = [...fields.dict].filter(([key]) => key !== invocation.action);
  return new Map([...inherited, ...written, ...own].map(([key, value]) => [key, asWritten(value)]));
}
