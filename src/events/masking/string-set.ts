import type { Range } from '../../secrets/password-names.ts';
import { SHORTEST_SECRET } from '../../secrets/secrets.ts';
import { extend } from './ranges.ts';

const FILTER_SIZE = 1 << 20;
const LONGEST_PREFIX = SHORTEST_SECRET * 16;
const NO_LENGTHS: readonly number[] = [];

/** Finds any of its strings in a text. That costs the same for ten of them as for ten thousand. */
export class StringSet {
  readonly #strings = new Set<string>();
  /**
   * Prefixes of 6, 12, 24, 48 and 96 characters, each with the lengths of the strings for which it is the longest that fits.
   * So strings that start alike, as URLs do, are tried only while the text goes on as they do.
   */
  readonly #lengths = new Map<string, readonly number[]>();
  /** Rules out most positions in a text without building their prefix. */
  #mayStart: Uint8Array | undefined;
  longest = 0;
  shortest = Infinity;

  add(string: string): void {
    this.#strings.add(string);
    for (let size = SHORTEST_SECRET; size <= Math.min(string.length, LONGEST_PREFIX); size *= 2) {
      const prefix = string.slice(0, size);
      const lengths = this.#lengths.get(prefix) ?? NO_LENGTHS;
      const isLast = size === LONGEST_PREFIX || string.length < size * 2;
      const isNew = isLast && !lengths.includes(string.length);
      this.#lengths.set(prefix, isNew ? [...lengths, string.length] : lengths);
    }
    this.#mayStart ??= new Uint8Array(FILTER_SIZE);
    this.#mayStart[hashAt(string, 0)] = 1;
    this.shortest = Math.min(this.shortest, string.length);
    this.longest = Math.max(this.longest, string.length);
  }

  /** In order. Strings that overlap make one range. */
  find(text: string): Range[] {
    const ranges: Range[] = [];
    const mayStart = this.#mayStart;
    for (let at = 0; mayStart && at <= text.length - SHORTEST_SECRET; at++) {
      const length = mayStart[hashAt(text, at)] && this.#longestAt(text, at);
      if (length) extend(ranges, at, at + length);
    }
    return ranges;
  }

  /** The length of the longest string that starts there, or zero. */
  #longestAt(text: string, at: number): number {
    const room = text.length - at;
    let longest = 0;
    for (let size = SHORTEST_SECRET; size <= Math.min(room, LONGEST_PREFIX); size *= 2) {
      const lengths = this.#lengths.get(text.slice(at, at + size));
      if (!lengths) break;
      for (const length of lengths) {
        if (length > longest && length <= room && this.#strings.has(text.slice(at, at + length))) longest = length;
      }
    }
    return longest;
  }
}

function hashAt(text: string, at: number): number {
  const start = text.charCodeAt(at) * 79 + text.charCodeAt(at + 2);
  return (start * 6241 + text.charCodeAt(at + 3) * 79 + text.charCodeAt(at + 5)) & (FILTER_SIZE - 1);
}
