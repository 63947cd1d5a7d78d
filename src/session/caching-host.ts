import type { Platform, ReadAll } from './host.ts';
import { type Answers, probeAll, type Read, ReadBatch, readOf, textOf } from './read-batch.ts';
import type { ReadCache } from './read-cache.ts';
import type { Reply } from './reply.ts';
import type { Script } from './script.ts';
import { SessionHost } from './session-host.ts';
import type { FindSource, TaskSetting } from './task-setting.ts';

export interface ReadAhead {
  readonly cache: ReadCache;
  /** Adds its guesses to the batch, and then sends it. */
  travel(batch: ReadBatch, send: () => Promise<Answers>): Promise<Answers>;
}

const nextTick = () => new Promise((resolve) => process.nextTick(resolve));

/** The host of a task in its turn. It takes what was read ahead, and a read that was not takes the next ones along. */
export class CachingHost extends SessionHost {
  readonly #asked = new Set<string>();
  #readsAlone = false;
  #open?: { readonly batch: ReadBatch; readonly answers: Promise<Answers> };

  constructor(
    findSource: FindSource,
    task: TaskSetting,
    private readonly ahead: ReadAhead,
    /** False once the task has had an effect, after which its reads may not be pure. */
    private readonly isOnlyReading: () => boolean,
  ) {
    super(findSource, task);
  }

  /** A new login answers this too, and should leave together with the reads that the task makes in this tick. */
  override async platform(): Promise<Platform> {
    const { link, login, visit } = await this.visiting();
    if (!link.account(login).platformFor(visit)) {
      const open = this.#open ?? (await nextTick().then(() => this.#open));
      await open?.answers;
    }
    return super.platform();
  }

  override async probe(script: Script): Promise<Reply> {
    const text = this.isOnlyReading() && !this.#readsAlone ? textOf(script) : undefined;
    if (text === undefined) return super.probe(script);
    return ((await this.#read(probeAll, script, text)) as Reply | undefined) ?? super.probe(script);
  }

  async readTogether<Input, Output>(readAll: ReadAll<Input, Output>, input: Input, key: string) {
    const output = this.isOnlyReading() ? await this.#read(readAll, input, key) : undefined;
    this.#readsAlone ||= output === undefined;
    return output as Output | undefined;
  }

  async #read(readAll: Read['readAll'], input: unknown, text: string): Promise<unknown> {
    const place = await this.visiting();
    const read = readOf({ login: place.login, environment: this.environment }, readAll, input, text);
    // A task that asks again wants to know whether the answer has changed.
    const known = !this.#asked.has(read.key) && this.ahead.cache.take(place.link, read.key, place.visit.since);
    this.#asked.add(read.key);
    if (known) return known.value;
    this.#open ??= this.#launch(new ReadBatch(place, this.task, this.ahead.cache));
    this.#open.batch.ask(read);
    return (await this.#open.answers).get(read.key)?.value;
  }

  #launch(batch: ReadBatch) {
    const send = () => {
      this.#open = undefined;
      return batch.send(this.withEnvironment(this.environment));
    };
    // Reads that the task makes together all join in this tick.
    return {
      batch,
      answers: nextTick().then(() => this.ahead.travel(batch, send)),
    };
  }
}
