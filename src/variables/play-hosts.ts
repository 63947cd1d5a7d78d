/** The hosts of a play and of its current batch, less those that have dropped out. */
export class PlayHosts {
  readonly #dropped: Set<string>;
  #active: string[] | undefined;
  #activeInBatch: string[] | undefined;

  constructor(
    readonly all: string[],
    readonly batch: readonly string[],
    dropped: Iterable<string>,
  ) {
    this.#dropped = new Set(dropped);
  }

  get active(): string[] {
    this.#active ??= this.all.filter((name) => !this.#dropped.has(name));
    return this.#active;
  }

  get activeInBatch(): string[] {
    this.#activeInBatch ??= this.batch.filter((name) => !this.#dropped.has(name));
    return this.#activeInBatch;
  }

  get lost(): string[] {
    return this.all.filter((name) => this.#dropped.has(name));
  }

  drop(name: string): void {
    this.#dropped.add(name);
    this.#active = this.#activeInBatch = undefined;
  }
}
