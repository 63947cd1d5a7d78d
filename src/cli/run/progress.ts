import { type CallbackHandlers, defineCallback } from '../../plugin/callback.ts';
import type { EventOf, TaskInfo } from '../../plugin/events.ts';
import type { Io } from '../frame/io.ts';

const REDRAW_MS = 100;
/** A task or host that takes less than this is not worth a line. */
const SLOW_MS = 500;
const MOST_HOSTS_NAMED = 3;
const LONGEST_NAME = 32;

interface Running {
  readonly since: number;
  transfer?: EventOf<'transfer'>;
}

/** Follows which hosts are at work, and words it as one line. */
class Progress implements CallbackHandlers {
  readonly #start = performance.now();
  #task: TaskInfo | undefined;
  #taskStart = 0;
  /** Hosts that have taken up each unfinished task, and how many of them are done. */
  readonly #counts = new Map<string, { all: number; done: number }>();
  /** In the order in which they started, so the slowest are first. */
  readonly #running = new Map<string, Running>();

  constructor(readonly close: () => void) {}

  'task-start'({ task, hosts }: EventOf<'task-start'>): void {
    if (this.#running.size === 0) {
      this.#counts.clear();
      this.#taskStart = performance.now();
    }
    const count = this.#counts.get(task.id) ?? { all: 0, done: 0 };
    this.#counts.set(task.id, { ...count, all: count.all + hosts.length });
  }

  'host-start'({ task, host }: EventOf<'host-start'>): void {
    this.#task = task;
    this.#running.set(host, { since: performance.now() });
  }

  transfer(transfer: EventOf<'transfer'>): void {
    const running = this.#running.get(transfer.host);
    if (running) running.transfer = transfer.bytes < transfer.total ? transfer : undefined;
  }

  result({ task, host }: EventOf<'result'>): void {
    this.#running.delete(host);
    const count = this.#counts.get(task.id);
    if (count) count.done++;
  }

  stats(): void {
    this.#running.clear();
  }

  describe(): string {
    const now = performance.now();
    const count = this.#task && this.#counts.get(this.#task.id);
    if (!this.#task || !count || this.#running.size === 0 || now - this.#taskStart < SLOW_MS) return '';
    const slowest: string[] = [];
    for (const [host, { since, transfer }] of this.#running) {
      if (slowest.length === MOST_HOSTS_NAMED || now - since < SLOW_MS) break;
      slowest.push(
        `${host} ${clock(now - since)}${transfer ? ` (${size(transfer.bytes)} of ${size(transfer.total)})` : ''}`,
      );
    }
    const { name } = this.#task;
    const title = name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name;
    const parts = [clock(now - this.#start), title, `${count.done}/${count.all} hosts`];
    return [...parts, ...(slowest.length > 0 ? [`waiting for ${slowest.join(', ')}`] : [])].join(' | ');
  }
}

function clock(milliseconds: number): string {
  const seconds = Math.floor(milliseconds / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

function size(bytes: number): string {
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(2)} GB`;
}

export const progressLine = ({ display, terminal }: Io) =>
  defineCallback({
    doc: 'Keeps a status line at the foot of the terminal.',
    start(context) {
      // Another program is printing, which knows nothing of this line.
      if (context.display !== display) return {};
      const timer = setInterval(() => terminal.isAsking || display.status(progress.describe()), REDRAW_MS).unref();
      const progress: Progress = new Progress(() => clearInterval(timer));
      return progress;
    },
  });
