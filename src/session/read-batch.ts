import { groupBy } from '../helpers/group-by.ts';
import { getOrAdd } from '../helpers/memoize.ts';
import { exportsOf } from './encoding.ts';
import type { ReadAll, ReadOnlyHost } from './host.ts';
import type { Login } from './login.ts';
import type { Answer, ReadCache } from './read-cache.ts';
import type { Script } from './script.ts';
import { isUpload } from './script-exchange.ts';
import { SessionHost } from './session-host.ts';
import type { TaskSetting, Visiting } from './task-setting.ts';

/** So many inputs go to one call of a `ReadAll`. */
const MOST_TOGETHER = 64;
/** A guess may meet a dead mount that the run itself would never have touched. */
const PATIENCE_MS = 10_000;

/** One pure request. Two with the same key get the same answer. */
export interface Read {
  readonly key: string;
  readonly login: Login;
  readonly environment: TaskSetting['environment'];
  /** Reads of one group are answered by one call of `readAll`. */
  readonly group: string;
  readonly readAll: ReadAll<never, unknown>;
  readonly input: unknown;
}

type Asker = Pick<Read, 'login' | 'environment'>;

export type Answers = Map<string, Pick<Answer, 'value' | 'arrivedAt'>>;

export const probeAll: ReadAll<Script, unknown> = (host, scripts) =>
  Promise.all(scripts.map((script) => host.probe(script)));

/** All that a script's answer depends on. Undefined for one with a large input, which is not worth a guess. */
export function textOf(script: Script): string | undefined {
  const { text, input } = script;
  if (input === undefined) return text;
  return input instanceof Uint8Array && !isUpload(script)
    ? `${text}\0${Buffer.from(input).toString('hex')}`
    : undefined;
}

/** Stands for a `readAll` in a key. */
const numbers = new Map<Read['readAll'], number>();

export function readOf({ login, environment }: Asker, readAll: Read['readAll'], input: unknown, text: string) {
  const shared = `${login.key}\0${exportsOf(environment)}\0${getOrAdd(numbers, readAll, () => numbers.size)}`;
  const key = `${shared}\0${text}`;
  // A script stands alone, so that the failure of one does not take the others' answers.
  return { key, login, environment, group: readAll === probeAll ? key : shared, readAll, input } satisfies Read;
}

/** A task's own reads, and guesses at those of the tasks after it. They share one round trip on one link. */
export class ReadBatch {
  readonly #own = new Map<string, Read>();
  readonly #guesses = new Map<string, Read>();
  readonly #hosts = new Map<string, SessionHost>();
  readonly #generation: object;
  /** The guesses failed, or took so long that they were stopped. */
  hasBackfired = false;

  constructor(
    readonly place: Visiting,
    private readonly task: TaskSetting,
    readonly cache: ReadCache,
  ) {
    this.#generation = cache.generation;
  }

  ask(read: Read): void {
    this.#own.set(read.key, read);
  }

  guess(read: Read): void {
    this.#guesses.set(read.key, read);
  }

  /** Gives the task's own answers. Those that are missing must be read alone. */
  async send(ownHost: SessionHost): Promise<Answers> {
    const { link, login, visit } = this.place;
    // A guess is not worth a login.
    const isOpen = (read: Read) => read.login.key === login.key || link.hasIdle(read.login, visit);
    const guesses = [...this.#guesses.values()].filter(isOpen);
    const answers: Answers = new Map();
    if (guesses.length === 0) {
      // A lone read is cheaper by itself.
      if (this.#own.size === 1) return answers;
      await Promise.all(chunksOf([...this.#own.values()]).map((chunk) => answer(ownHost, chunk, answers)));
      return answers;
    }
    await this.#sendWithGuesses([...this.#own.values(), ...guesses.filter(({ key }) => !this.#own.has(key))], answers);
    // The task may have had an effect while it waited.
    for (const { key } of this.cache.generation === this.#generation ? guesses : []) {
      const answer = answers.get(key);
      if (answer) this.cache.add(key, { ...answer, link, since: visit.since });
    }
    return answers;
  }

  async #sendWithGuesses(reads: readonly Read[], answers: Answers): Promise<void> {
    const { signal, environment } = this.task;
    const { link, login, visit } = this.place;
    const stopper = new AbortController();
    const passOn = () => stopper.abort(signal.reason);
    signal.throwIfAborted();
    signal.addEventListener('abort', passOn);
    const hostFor = (asker: Asker) => this.#hostFor(asker, stopper.signal);
    const ask = (some: readonly Read[]) =>
      Promise.allSettled(chunksOf(some).map((chunk) => answer(hostFor(chunk[0]), chunk, answers)));
    const scripts = reads.filter(({ readAll }) => readAll === probeAll);
    const own = ask(scripts.filter(({ key }) => this.#own.has(key)));
    // Statuses are taken before a guessed script can read a file, and so change its `atime`.
    const shared = ask(reads.filter(({ readAll }) => readAll !== probeAll));
    const guessed = ask(scripts.filter(({ key }) => !this.#own.has(key)));
    // The login and the task's own scripts may take as long as they like.
    await Promise.allSettled([own, hostFor({ login, environment }).platform()]);
    const timer = setTimeout(() => stopper.abort(), PATIENCE_MS);
    const failure = (await Promise.all([own, shared, guessed])).flat().find((call) => call.status === 'rejected');
    clearTimeout(timer);
    signal.removeEventListener('abort', passOn);
    signal.throwIfAborted();
    if (!failure) return;
    // Only a failed login or a lost link is surely not a guess's fault. A wrong password must not be tried twice.
    this.hasBackfired = stopper.signal.aborted || link.account(login).platformFor(visit) !== undefined;
    if (!this.hasBackfired && [...this.#own.keys()].some((key) => !answers.has(key))) throw failure.reason;
  }

  #hostFor({ login, environment }: Asker, signal: AbortSignal): SessionHost {
    const create = () => new SessionHost(() => ({ link: this.place.link, login }), { ...this.task, signal });
    return getOrAdd(this.#hosts, login.key, create).withEnvironment(environment);
  }
}

type Chunk = readonly [Read, ...Read[]];

function chunksOf(reads: readonly Read[]): Chunk[] {
  return [...groupBy(reads, ({ group }) => group).values()].flatMap((group) =>
    Array.from(
      { length: Math.ceil(group.length / MOST_TOGETHER) },
      (_, index) => group.slice(index * MOST_TOGETHER, (index + 1) * MOST_TOGETHER) as unknown as Chunk,
    ),
  );
}

async function answer(host: ReadOnlyHost, chunk: Chunk, answers: Answers): Promise<void> {
  const outputs = await chunk[0].readAll(
    host,
    chunk.map(({ input }) => input as never),
  );
  for (const [index, { key }] of chunk.entries())
    answers.set(key, { value: outputs[index], arrivedAt: process.uptime() });
}
