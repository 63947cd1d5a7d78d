import { formatEpoch, type TaskInfo } from 'fettle/internal';
import type { Display } from 'fettle/plugin';

export interface Cost {
  readonly name: string;
  /** The first of the tasks that were added up. */
  readonly task: TaskInfo;
  milliseconds: number;
}

/** Charges the time from one task's start to the next to an account, and prints in the layout of Ansible's profilers. */
export class Profile {
  readonly #costs = new Map<string, Cost>();
  readonly #start = Date.now();
  #lapStart = this.#start;
  #current: Cost | undefined;

  constructor(private readonly display: Display) {}

  get costs(): Cost[] {
    return [...this.#costs.values()];
  }

  /** Ends the current lap, and gives the line that reports it. */
  lap(next?: { account: string; name: string; task: TaskInfo }): string {
    const now = Date.now();
    const lap = now - this.#lapStart;
    this.#lapStart = now;
    if (this.#current) this.#current.milliseconds += lap;
    this.#current = next && (this.#costs.get(next.account) ?? { name: next.name, task: next.task, milliseconds: 0 });
    if (next && this.#current) this.#costs.set(next.account, this.#current);
    return this.filled(
      `${formatEpoch('%A %d %B %Y  %H:%M:%S %z', now / 1000)} (${clock(lap)})       ${clock(now - this.#start)} `,
      '*',
    );
  }

  filled(text: string, filler: string): string {
    return `${text}${filler.repeat(Math.max(3, this.display.columns - text.length))} `;
  }

  row(name: string, milliseconds: number): string {
    return `${name} `.padEnd(this.display.columns - 9, '-') + ` ${(milliseconds / 1000).toFixed(2)}s`.padStart(9, '-');
  }
}

/** "1:02:03.456" */
function clock(milliseconds: number): string {
  return Math.floor(milliseconds / 3_600_000) + new Date(milliseconds).toISOString().slice(13, -1);
}
