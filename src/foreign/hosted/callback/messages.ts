import { placeOf } from '../../../diagnostics/diagnostic.ts';
import { renderDiagnostic } from '../../../diagnostics/render-diagnostic.ts';
import type { EventOf, Outcome, RunEvent, TaskInfo } from '../../../plugin/events.ts';
import type { HostedContext } from '../../../plugin/hosted-callback.ts';
import { registeredDiff } from '../../../plugin/module-output.ts';
import { asWritten } from '../../../values/deferred.ts';
import { fromPlain, type PlainObject } from '../../../values/plain.ts';
import type { Dict, List } from '../../../values/value.ts';

/** The name of a method of fettle_events.py, and its arguments. */
export const message = (name: string, fields: PlainObject = {}): List => [name, fromPlain(fields)];

/** Turns a run's events into messages for Python. Each host and task is described once, before its first event. */
export class Messages {
  readonly #hosts = new Set<string>();
  /** A task's name may be another each time that it starts. */
  readonly #tasks = new Map<string, string>();

  constructor(
    private readonly context: HostedContext,
    private readonly send: (message: List) => void,
  ) {}

  add(event: RunEvent): void {
    const translated = this.#translate(event);
    if (translated) this.send(translated);
  }

  #translate(event: RunEvent): List | undefined {
    const { view, maskWritten } = this.context;
    switch (event.type) {
      case 'playbook-start':
        return message('playbook', { path: event.path, name: event.name });
      case 'prompt':
        return message('prompt', { ...event.prompt });
      case 'play-start': {
        const { id, name, strategy, checkMode, span } = event.play;
        const keywords = new Map([...view.play(event.play), ['strategy', strategy], ['check_mode', checkMode]]);
        this.#tasks.clear();
        return message('play', {
          key: id,
          name,
          place: placeOf(span),
          keywords: maskWritten(keywords),
          files: view.files(),
        });
      }
      case 'no-hosts-matched':
      case 'no-hosts-remaining':
        return message(event.type.replaceAll('-', '_'));
      case 'task-start':
        return message('task_start', { task: this.#task(event.task) });
      case 'host-start':
        return message('host_start', { task: this.#task(event.task), host: this.#host(event.host) });
      case 'item-result':
        return message('item', { ...this.#outcome(event), status: event.status, label: event.label });
      case 'result':
        return message('result', { ...this.#outcome(event), status: event.status, ignored: event.ignored });
      case 'retry':
        return message('retry', this.#outcome(event));
      case 'async':
        return message('poll', { ...this.#outcome(event), state: event.state, job: event.jobId });
      case 'include': {
        const { task, source, hosts, label } = event;
        const labels = label === undefined ? [] : [label];
        return message('include', { task: this.#task(task), source, hosts: hosts.map(this.#host), labels });
      }
      case 'notify':
        return message('notify', { handler: event.handler, host: this.#host(event.host) });
      case 'stats':
        return message('stats', statsOf(event));
      default:
        return undefined;
    }
  }

  readonly #host = (name: string): string => {
    const { view, mask } = this.context;
    if (!this.#hosts.has(name)) this.send(message('host', { name, described: mask(view.host(name)) }));
    this.#hosts.add(name);
    return name;
  };

  #task(info: TaskInfo): string {
    const { view, maskWritten } = this.context;
    const { id, action, role = null, tags, args = new Map(), isHandler, checkMode, span } = info;
    if (this.#tasks.get(id) === info.name) return id;
    this.#tasks.set(id, info.name);
    const own = info.name.startsWith(`${role} : `) ? info.name.slice(`${role} : `.length) : info.name;
    this.send(
      message('task', {
        key: id,
        name: own === action ? '' : own,
        action,
        args: maskWritten(asWritten(args)),
        role,
        is_handler: isHandler,
        place: placeOf(span),
        keywords: maskWritten(new Map([...view.task(info), ['tags', [...tags]], ['check_mode', checkMode]])),
      }),
    );
    return id;
  }

  #outcome(outcome: Omit<Outcome, 'status'>): PlainObject {
    const { task, host, delegatedTo = null, delegateAddress, show, error, diffs } = outcome;
    const data: Dict = new Map(outcome.result);
    if (show) data.set(show === 'always' ? '_ansible_verbose_always' : '_ansible_verbose_override', true);
    if (delegatedTo) data.set('_ansible_delegated_vars', fromPlain({ ansible_host: delegateAddress ?? delegatedTo }));
    if (diffs && !data.has('diff')) data.set('diff', fromPlain(diffs.map(registeredDiff)));
    return {
      task: this.#task(task),
      host: this.#host(host),
      data,
      delegate: delegatedTo,
      has_diff: diffs !== undefined,
      error: error ? renderDiagnostic(error) : null,
    };
  }
}

function statsOf({ stats }: EventOf<'stats'>): PlainObject {
  return {
    hosts: new Map(Array.from(stats.hosts, ([host, counts]) => [host, fromPlain({ ...counts })])),
    custom: new Map(stats.custom),
  };
}
