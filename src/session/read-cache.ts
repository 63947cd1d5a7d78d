import type { Link } from './link.ts';

/** Things change by themselves too, so nothing is believed for longer than this. */
const LIFETIME_SECONDS = 2;
const SWEEP_MS = (LIFETIME_SECONDS + 1) * 1000;

export interface Answer {
  readonly value: unknown;
  /** As `process.uptime()`. */
  readonly arrivedAt: number;
  readonly link: Link;
  /** The number of the last change that its session had seen, as in `Visit`. */
  readonly since: number;
}

/** What was read for one host's coming tasks. A task gets an answer only to the very request that it would send. */
export class ReadCache {
  /** A new object whenever answers are dropped before their use. */
  generation = {};
  readonly #answers = new Map<string, Answer>();
  readonly #unused = new Set<string>();
  #sweeper?: NodeJS.Timeout;

  /** `onWaste` hears that most of the answers were read in vain. */
  constructor(private readonly onWaste: () => void) {}

  add(key: string, answer: Answer): void {
    this.#answers.set(key, answer);
    this.#unused.add(key);
    // A host that has finished, or that waits for others, asks for nothing more.
    this.#sweeper ??= setTimeout(() => this.#dropOld(), SWEEP_MS).unref();
    this.#sweeper.refresh();
  }

  peek(link: Link, key: string): Answer | undefined {
    const answer = this.#answers.get(key);
    return answer?.link === link && !isOld(answer) ? answer : undefined;
  }

  take(link: Link, key: string, since: number): Answer | undefined {
    const answer = this.peek(link, key);
    if (answer && answer.since >= since) {
      this.#unused.delete(key);
      return answer;
    }
    this.#dropOld();
    return undefined;
  }

  clear(): void {
    if (this.#unused.size > this.#answers.size / 2) this.onWaste();
    this.generation = {};
    this.#answers.clear();
    this.#unused.clear();
  }

  #dropOld(): void {
    const old = [...this.#answers].filter(([, answer]) => isOld(answer)).map(([key]) => key);
    if (old.some((key) => this.#unused.has(key))) this.clear();
    for (const key of old) this.#answers.delete(key);
  }
}

const isOld = ({ arrivedAt }: Answer) => process.uptime() - arrivedAt > LIFETIME_SECONDS;
