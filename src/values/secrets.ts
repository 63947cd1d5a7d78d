import { isDict, isList, type Value } from './value.ts';

/** Shorter strings would mask ordinary words. */
export const SHORTEST_SECRET = 6;

/** The strings of one run that must stay out of its output. Whoever obtains a secret adds it here. */
export class Secrets {
  readonly #known = new Set<string>();

  /** Only ever grows, so its size tells whether a matcher built from it is current. */
  get known(): ReadonlySet<string> {
    return this.#known;
  }

  add(value: Value): void {
    if (typeof value === 'string') {
      if (value.length >= SHORTEST_SECRET) this.#known.add(value);
    } else if (isList(value) || isDict(value)) {
      for (const item of value.values()) this.add(item);
    }
  }
}
