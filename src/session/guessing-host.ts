import type { Host, Platform, ReadAll, ReadOnlyHost, System } from './host.ts';
import { probeAll, type Read, type ReadBatch, readOf, textOf } from './read-batch.ts';
import type { Reply } from './reply.ts';
import type { Script } from './script.ts';
import { SessionHost } from './session-host.ts';
import type { FindSource, SessionSource, TaskSetting } from './task-setting.ts';

/** The one who tries a task before its turn. */
export interface Guesser {
  readonly batch: ReadBatch;
  /** A read has joined the batch. One that travels together with others is seldom followed by further reads. */
  stopForRead(isTogether: boolean): never;
  /** The task needs something that cannot be had early. */
  giveUp(): never;
}

/** The host of a task before its turn. It has no session: it answers from the cache, or adds the read to a batch. */
export class GuessingHost extends SessionHost {
  #source?: SessionSource | Promise<SessionSource>;

  constructor(
    private readonly findOwnSource: FindSource,
    task: TaskSetting,
    private readonly guesser: Guesser,
  ) {
    super(() => guesser.giveUp(), task);
  }

  override async platform(): Promise<Platform> {
    const { link, login } = await this.#reach();
    return this.withOwnEnvironment(
      link.account(login).platformFor(this.guesser.batch.place.visit) ?? this.guesser.giveUp(),
    );
  }

  override async system(): Promise<System> {
    const { link, login } = await this.#reach();
    return link.account(login).system ?? this.guesser.giveUp();
  }

  override async once<T>(compute: (host: ReadOnlyHost) => Promise<T>, options?: { untilChange: boolean }): Promise<T> {
    const { link, login } = await this.#reach();
    const since = options?.untilChange ? this.guesser.batch.place.visit.since : 0;
    const known = link.account(login).computed.get(compute);
    // A value that is not ready may be waiting for the very batch that this guess holds up.
    return known?.isReady && known.since >= since ? (known.value as Promise<T>) : compute(this);
  }

  override async probe(script: Script): Promise<Reply> {
    return this.#read(probeAll, script, textOf(script) ?? this.guesser.giveUp()) as Promise<Reply>;
  }

  async readTogether<Input, Output>(readAll: ReadAll<Input, Output>, input: Input, key: string) {
    return this.#read(readAll, input, key) as Promise<Output | undefined>;
  }

  override until(): Host {
    return this;
  }

  async #read(readAll: Read['readAll'], input: unknown, text: string): Promise<unknown> {
    const { link, login } = await this.#reach();
    const { batch } = this.guesser;
    const read = readOf({ login, environment: this.environment }, readAll, input, text);
    const known = batch.cache.peek(link, read.key);
    // What must be read alone is large, and so is left to its turn.
    if (known) return known.value ?? this.guesser.giveUp();
    batch.guess(read);
    return this.guesser.stopForRead(readAll !== probeAll);
  }

  async #reach(): Promise<SessionSource> {
    this.#source ??= this.findOwnSource();
    const source = await this.#source;
    return source.link === this.guesser.batch.place.link ? source : this.guesser.giveUp();
  }
}
