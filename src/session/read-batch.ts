import { getOrAdd } from '../helpers/memoize.ts';
import { exportsOf } from './encoding.ts';
import type { Host, Platform, ReadAll, System } from './host.ts';
import type { Reply } from './reply.ts';
import type { Script } from './script.ts';
import { SessionHost } from './session-host.ts';
import type { SessionSource, TaskSetting, Visiting } from './task-setting.ts';

/** One of the users of a ReadBatch. Each method may throw, to stop it. */
export interface BatchMember {
  readonly batch: ReadBatch;
  /** Whether it has been allowed a change, and so has left the batch. */
  readonly hasLeft: boolean;
  /** It is about to go on alone. An effect makes it leave too, through the task's `beforeEffect`. */
  leave(): void;
  /** It needs another connection, user or environment than the batch has. */
  giveUp(): never;
}

interface Collection {
  readonly inputs: unknown[];
  readonly outputs: Promise<unknown[]>;
}

/** The reads of several items of a loop. They share one session, so those that are made together share a round trip. */
export class ReadBatch {
  #first?: Visiting & { exports: string; host: Host };
  readonly #collections = new Map<unknown, Collection>();
  readonly #underWay = new Set<Promise<unknown>>();
  #isClosed = false;

  /** The first to ask decides where the batch goes. Undefined for one who asks for anything else, or too late. */
  hostFor(source: Visiting, task: TaskSetting): Host | undefined {
    const exports = exportsOf(task.environment);
    this.#first ??= { ...source, exports, host: new SessionHost(() => source, task) };
    const first = this.#first;
    const isSame = first.link === source.link && first.login.key === source.login.key && first.exports === exports;
    return isSame && first.visit.since >= source.visit.since && !this.#isClosed ? first.host : undefined;
  }

  async collect<Input, Output>(host: Host, readAll: ReadAll<Input, Output>, input: Input) {
    const collection = getOrAdd(this.#collections, readAll, () => {
      const inputs: Input[] = [];
      const outputs = new Promise((resolve) => process.nextTick(resolve)).then(() => {
        this.#collections.delete(readAll);
        return readAll(host, inputs);
      });
      return { inputs, outputs };
    });
    const index = collection.inputs.push(input) - 1;
    return (await collection.outputs)[index] as Output | undefined;
  }

  track<T>(reading: Promise<T>): Promise<T> {
    const forget = () => this.#underWay.delete(reading);
    this.#underWay.add(reading);
    reading.then(forget, forget);
    return reading;
  }

  /** Resolves when the session is free. Asking for it sooner could cost a second login. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled(this.#underWay);
  }
}

/** A host that reads through its member's batch, until the member has left it. */
export class BatchedHost extends SessionHost {
  constructor(
    findSource: () => SessionSource | Promise<SessionSource>,
    task: TaskSetting,
    private readonly member: BatchMember,
  ) {
    super(findSource, task);
  }

  override platform(): Promise<Platform> {
    return this.member.hasLeft ? super.platform() : this.#read((host) => host.platform());
  }

  override system(): Promise<System> {
    return this.member.hasLeft ? super.system() : this.#read((host) => host.system());
  }

  override probe(script: Script): Promise<Reply> {
    return this.member.hasLeft ? super.probe(script) : this.#read((host) => host.probe(script));
  }

  async readTogether<Input, Output>(readAll: ReadAll<Input, Output>, input: Input): Promise<Output | undefined> {
    if (this.member.hasLeft) return undefined;
    const output = await this.#read((host) => this.member.batch.collect(host, readAll, input));
    if (output === undefined) this.member.leave();
    return output;
  }

  override async *stream(script: Script): AsyncGenerator<Buffer> {
    this.member.leave();
    yield* super.stream(script);
  }

  override until(signal: AbortSignal): Host {
    this.member.leave();
    return super.until(signal);
  }

  protected override async visiting(): Promise<Visiting> {
    if (this.member.hasLeft) await this.member.batch.close();
    return super.visiting();
  }

  async #read<T>(read: (host: Host) => Promise<T>): Promise<T> {
    const { batch } = this.member;
    return batch.track(read(batch.hostFor(await this.visiting(), this.task) ?? this.member.giveUp()));
  }
}
