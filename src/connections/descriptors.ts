import { readdirSync } from 'node:fs';
import type { Config } from '../config/config.ts';
import { runProgram } from '../machine/programs.ts';
import type { Link } from '../session/link.ts';

/** So few connections fit under 256, the lowest limit in use, and asking for the limit costs a process. */
const ALWAYS_FIT = 24;
/** More than a connection needs, even one that runs a program with three pipes for each of two sessions. */
const MOST_PER_LINK = 8;
const KEPT_FREE = 32;

/** Keeps a run within the limit on open files, by closing idle connections. They reconnect when they are next used. */
export class DescriptorBudget {
  /** In the order in which they connected. */
  readonly #links = new Set<Link>();
  #connecting = 0;
  #limit?: Promise<number>;

  constructor(private readonly config: Config) {}

  async admit<T>(link: Link, connect: () => Promise<T>): Promise<T> {
    this.#links.delete(link);
    this.#links.add(link);
    this.#connecting++;
    try {
      if (this.#links.size > ALWAYS_FIT) await this.#makeRoom();
      return await connect();
    } finally {
      this.#connecting--;
    }
  }

  async #makeRoom(): Promise<void> {
    this.#limit ??= runProgram(['/bin/sh', '-c', 'ulimit -n'], { config: this.config }).then(
      ({ stdout }) => Number(stdout) || Number.POSITIVE_INFINITY,
    );
    const allowed = (await this.#limit) - KEPT_FREE;
    if (this.#links.size * MOST_PER_LINK < allowed) return;
    const excess = readdirSync('/dev/fd').length + this.#connecting * 3 - allowed;
    if (excess <= 0) return;
    // Hosts take turns, so the one that connected last is needed again last.
    const chosen = [...this.#links].filter((link) => link.isIdle).slice(-excess);
    for (const link of chosen) this.#links.delete(link);
    await Promise.all(chosen.map((link) => link.disconnect({ keepLogin: true })));
  }
}
