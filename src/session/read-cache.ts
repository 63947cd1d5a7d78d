import { getOrAdd } from '../helpers/memoize.ts';
import type { Link } from './link.ts';

/** Things change by themselves too, so nothing is believed for longer than this. */
const LIFETIME_SECONDS = 2;

export interface Answer {
  readonly value: unknown;
  /** The number of the last change that its session had seen, as in `Visit`. */
  readonly since: number;
}

/** What was read for one host's coming tasks. A task gets an answer only to the very request that it would send. */
export class ReadCache {
  readonly #answers = new Map<Link, Map<string, Answer>>();
  readonly #unused = new Set<Answer>();
  /** A new object after each clearing. */
  generation = {};
  #count = 0;
  #expiresAt = Number.POSITIVE_INFINITY;

  /** `onClear` hears whether most of the answers were read in vain. */
  constructor(private readonly onClear: (wasInVain: boolean) => void) {}

  add(link: Link, key: string, answer: Answer, askedAt: number): void {
    getOrAdd(this.#answers, link, () => new Map()).set(key, answer);
    this.#unused.add(answer);
    this.#count++;
    this.#expiresAt = Math.min(this.#expiresAt, askedAt + LIFETIME_SECONDS);
  }

  peek(link: Link, key: string): Answer | undefined {
    return this.#answers.get(link)?.get(key);
  }

  take(link: Link, key: string, since: number): Answer | undefined {
    if (process.uptime() > this.#expiresAt) this.clear();
    const answer = this.peek(link, key);
    if (!answer || answer.since < since) return undefined;
    this.#unused.delete(answer);
    return answer;
  }

  clear(): void {
    this.onClear(this.#unused.size > this.#count / 2);
    this.generation = {};
    this.#answers.clear();
    this.#unused.clear();
    this.#count = 0;
    this.#expiresAt = Number.POSITIVE_INFINITY;
  }
}
