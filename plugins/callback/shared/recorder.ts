import { type CallbackHandlers, getOrAdd, locate, type PlayInfo, type Span, type TaskInfo } from 'fettle/internal';
import type { EventOf } from 'fettle/plugin';

/** Milliseconds since 1970. */
export interface Period {
  readonly start: number;
  end: number;
}

export interface TaskRecord<Kept> extends Period {
  readonly task: TaskInfo;
  readonly results: Map<string, Period & { readonly kept: Kept }>;
  /** When each host took the task up. */
  readonly started: Map<string, number>;
}

export interface PlayRecord<Kept> extends Period {
  readonly play: PlayInfo;
  readonly tasks: TaskRecord<Kept>[];
}

/** Files a run's results under their plays and tasks, with times, for callbacks that write at the end. */
export class Recorder<Kept> {
  readonly plays: PlayRecord<Kept>[] = [];
  /** The times that each task has run in this play, by id. An include in a loop runs its tasks more than once. */
  #runs = new Map<string, TaskRecord<Kept>[]>();

  /** With `joinBatches`, the batches of a `serial` play make one record. */
  constructor(
    private readonly keep: (result: EventOf<'result'>) => Kept,
    private readonly joinBatches = false,
  ) {}

  readonly handlers = {
    'play-start': ({ play }) => {
      if (this.joinBatches && this.plays.at(-1)?.play.id === play.id) return;
      this.plays.push({ play, tasks: [], start: Date.now(), end: Date.now() });
      this.#runs = new Map();
    },
    'task-start': ({ task, hosts }) => {
      const record = this.#runs.get(task.id)?.find(({ started }) => !hosts.some((host) => started.has(host)));
      const { started } = record ?? this.#add(task);
      for (const host of hosts) started.set(host, Date.now());
    },
    'host-start': ({ task, host }) => this.recordOf(task, host).started.set(host, Date.now()),
    result: (result) => {
      const [record, play, end] = [this.recordOf(result.task, result.host), this.plays.at(-1), Date.now()];
      record.results.set(result.host, { kept: this.keep(result), start: record.started.get(result.host) ?? end, end });
      record.end = end;
      if (play) play.end = end;
    },
  } satisfies CallbackHandlers;

  /** The host's latest run of the task. */
  recordOf(task: TaskInfo, host: string): TaskRecord<Kept> {
    const runs = this.#runs.get(task.id);
    return runs?.findLast(({ started }) => started.has(host)) ?? runs?.at(-1) ?? this.#add(task);
  }

  #add(task: TaskInfo): TaskRecord<Kept> {
    const record: TaskRecord<Kept> = {
      task,
      results: new Map(),
      started: new Map(),
      start: Date.now(),
      end: Date.now(),
    };
    getOrAdd(this.#runs, task.id, () => []).push(record);
    this.plays.at(-1)?.tasks.push(record);
    return record;
  }
}

/** "path:line" */
export const pathOf = ({ span }: { readonly span?: Span }): string =>
  span ? `${span.file.path}:${locate(span).line}` : '';
