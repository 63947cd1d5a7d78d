import type { Secrets } from '../../values/secrets.ts';
import { SHORTEST_SECRET } from '../../values/secrets.ts';
import { bytesToText, textToBytes } from '../../values/text.ts';
import { type Dict, isDict, isList, Tuple, tuple, type Value } from '../../values/value.ts';
import { withoutOldSecrets } from './old-secrets.ts';
import { spellingsOf } from './spellings.ts';

const MASK = '********';

const FILTER_SIZE = 1 << 20;
const LONGEST_PREFIX = SHORTEST_SECRET * 16;
const NO_LENGTHS: readonly number[] = [];

/** Replaces a run's secrets in text. It costs the same for ten secrets as for ten thousand. */
export class Masker {
  readonly #secrets: Secrets;
  readonly #unseen: Iterator<string>;
  #seen = 0;
  readonly #spellings = new Set<string>();
  /**
   * Prefixes of 6, 12, 24, 48 and 96 characters, each with the lengths of the spellings for which it is the longest that fits.
   * So secrets that start alike, as URLs do, are tried only while the text goes on as they do.
   */
  readonly #lengths = new Map<string, readonly number[]>();
  /** Rules out most positions in a text without building their prefix. */
  readonly #mayStart = new Uint8Array(FILTER_SIZE);
  #longest = 0;
  #masked = new WeakMap<object, object>();

  constructor(secrets: Secrets) {
    this.#secrets = secrets;
    this.#unseen = secrets.known.values();
  }

  get isIdle(): boolean {
    return this.#secrets.known.size === 0;
  }

  /** The length of the longest text that would be masked. */
  get longest(): number {
    this.#catchUp();
    return this.#longest;
  }

  text(text: string, replace: (secret: string) => string = () => MASK): string {
    if (this.isIdle) return text;
    this.#catchUp();
    let masked = '';
    let copied = 0;
    for (const [start, end] of this.#find(text)) {
      masked += text.slice(copied, start) + replace(text.slice(start, end));
      copied = end;
    }
    return copied === 0 ? text : masked + text.slice(copied);
  }

  /** A value without a secret in it is returned itself, so that most results are never copied. */
  value(value: Value): Value {
    if (!this.finds(value)) return value;
    if (typeof value === 'string') return this.text(value);
    if (isDict(value)) return this.dict(value);
    if (value instanceof Uint8Array) return textToBytes(this.text(bytesToText(value)));
    if (!isList(value)) return value;
    const items = value.map((item) => this.value(item));
    return value instanceof Tuple ? tuple(items) : items;
  }

  dict(dict: Dict): Dict {
    const masked: Dict = new Map();
    const after = dict.get('after');
    for (const [key, item] of dict) {
      const shown = this.value(key);
      // A result repeats its diff as a dict.
      const hidden = key === 'before' && item && after ? this.replaced(item, after) : this.value(item);
      // Two secret keys must not become one entry.
      masked.set(masked.has(shown) ? `${shown}${masked.size}` : shown, hidden);
    }
    return masked;
  }

  /** The old side of a diff, masked also where the new side has a secret: an earlier one is likely to be there. */
  replaced<Side extends Value>(before: Side, after: Value): Side {
    const hidden = this.finds(after) ? withoutOldSecrets(before, after, (text) => this.#find(text)) : before;
    return this.value(hidden) as Side;
  }

  finds(value: Value): boolean {
    if (typeof value === 'string') return value.length >= SHORTEST_SECRET && this.text(value) !== value;
    if (value instanceof Uint8Array) return this.finds(bytesToText(value));
    if (isList(value)) return value.some((item) => this.finds(item));
    if (isDict(value)) for (const [key, item] of value) if (this.finds(key) || this.finds(item)) return true;
    return false;
  }

  /** Masks something that many events share, once for as long as no secret is added. */
  once<Shared extends object>(shared: Shared, mask: (shared: Shared, masker: Masker) => Shared): Shared {
    this.#catchUp();
    if (!this.#masked.has(shared)) this.#masked.set(shared, mask(shared, this));
    return this.#masked.get(shared) as Shared;
  }

  /** The ranges to hide, in order. Secrets that overlap make one range. */
  #find(text: string): [start: number, end: number][] {
    const ranges: [number, number][] = [];
    for (let at = 0; at <= text.length - SHORTEST_SECRET; at++) {
      if (!this.#mayStart[hashAt(text, at)]) continue;
      const end = at + this.#longestAt(text, at);
      if (end === at) continue;
      const last = ranges.at(-1);
      if (last && at < last[1]) last[1] = Math.max(last[1], end);
      else ranges.push([at, end]);
    }
    return ranges;
  }

  /** The length of the longest spelling that starts there, or zero. */
  #longestAt(text: string, at: number): number {
    const room = text.length - at;
    let longest = 0;
    for (let size = SHORTEST_SECRET; size <= Math.min(room, LONGEST_PREFIX); size *= 2) {
      const lengths = this.#lengths.get(text.slice(at, at + size));
      if (!lengths) break;
      for (const length of lengths) {
        if (length > longest && length <= room && this.#spellings.has(text.slice(at, at + length))) longest = length;
      }
    }
    return longest;
  }

  /** A set's iterator sees later additions as long as it has never reached the end. */
  #catchUp(): void {
    for (; this.#seen < this.#secrets.known.size; this.#seen++) {
      this.#masked = new WeakMap();
      for (const spelling of spellingsOf(this.#unseen.next().value)) this.#learn(spelling);
    }
  }

  #learn(spelling: string): void {
    this.#spellings.add(spelling);
    for (let size = SHORTEST_SECRET; size <= Math.min(spelling.length, LONGEST_PREFIX); size *= 2) {
      const prefix = spelling.slice(0, size);
      const lengths = this.#lengths.get(prefix) ?? NO_LENGTHS;
      const isLast = size === LONGEST_PREFIX || spelling.length < size * 2;
      const isNew = isLast && !lengths.includes(spelling.length);
      this.#lengths.set(prefix, isNew ? [...lengths, spelling.length] : lengths);
    }
    this.#mayStart[hashAt(spelling, 0)] = 1;
    this.#longest = Math.max(this.#longest, spelling.length);
  }
}

function hashAt(text: string, at: number): number {
  const start = text.charCodeAt(at) * 79 + text.charCodeAt(at + 2);
  return (start * 6241 + text.charCodeAt(at + 3) * 79 + text.charCodeAt(at + 5)) & (FILTER_SIZE - 1);
}
