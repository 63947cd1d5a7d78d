// A list that holds another twice, sixty deep, is small but has no end. What reads a whole value counts as it goes.
import { isProxy } from 'node:util/types';
import { limitError, TEMPLATE_LIMITS } from '../diagnostics/template-limits.ts';
import { checkpoint } from '../pacing/pacer.ts';
import { LazyDict } from './lazy-dict.ts';
import { type Dict, isDict, isList, type List, type Value } from './value.ts';

/** Long text counts as several values. */
const CHARACTERS_PER_VALUE = 32;
/** A smaller list or dict is quicker to measure again than to remember. */
const SMALLEST_REMEMBERED = 64;
/** A lazy copy hides what the original shares, and takes memory once it is read. */
const MOST_LAZY_PARTS = 3_000_000;

function tooLarge(limit: number): Error {
  const hint = 'look for a list or dict that is doubled in a loop';
  return limitError(`the data holds more than the limit of ${limit} values`, hint);
}

/** Counts what one pass over a value visits. */
export class Walk {
  #left: number = TEMPLATE_LIMITS.values;

  /** A pass that is given its `root` builds nothing from shared parts, so it may go much further. */
  constructor(private readonly root?: Value) {}

  visit(values: number): void {
    checkpoint(values);
    this.#left -= values;
    if (this.#left >= 0) return;
    if (this.root === undefined) throw tooLarge(TEMPLATE_LIMITS.values);
    checkAgainst(TEMPLATE_LIMITS.storedValues, this.root);
    this.#left = Number.POSITIVE_INFINITY;
  }

  visitText(text: string): void {
    this.visit(text.length / CHARACTERS_PER_VALUE);
  }
}

/** Call this before reading the whole of a template's value, unless the reader has a `Walk` of its own. */
export function checkSize<Checked extends Value>(value: Checked): Checked {
  checkAgainst(TEMPLATE_LIMITS.values, value);
  return value;
}

/** The same before writing JSON, which takes little memory beyond its text. */
export function checkJsonSize(value: Value): Value {
  checkAgainst(TEMPLATE_LIMITS.jsonValues, value);
  return value;
}

/** Honest data shares parts too: each entry of `hostvars` holds `groups`, and each pair of `subelements` its siblings. */
function checkAgainst(most: number, value: Value): void {
  const measure = new Measure(most);
  const size = measure.sizeOf(value);
  const limit = Math.max(TEMPLATE_LIMITS.values, TEMPLATE_LIMITS.sharing * measure.read);
  if (size > limit) throw tooLarge(limit);
}

/** Finds the size that a value has when it is written out, without reading a shared part again. */
class Measure {
  read = 0;
  #lazyParts = 0;
  #sizes: Map<List | Dict, number> | undefined;

  constructor(private readonly most: number) {}

  sizeOf(value: Value): number {
    if (typeof value === 'string') return value.length / CHARACTERS_PER_VALUE;
    if (!isList(value) && !isDict(value)) return 0;
    return this.#sizes?.get(value) ?? this.#sizeOfNew(value);
  }

  #sizeOfNew(container: List | Dict): number {
    const isLazy = container instanceof LazyDict || isProxy(container);
    if (isLazy && ++this.#lazyParts > MOST_LAZY_PARTS) throw tooLarge(MOST_LAZY_PARTS);
    let size = 0;
    for (const item of container.values()) {
      this.read++;
      size += 1 + this.sizeOf(item);
    }
    if (size > this.most) throw tooLarge(this.most);
    if (size >= SMALLEST_REMEMBERED) this.#sizes = (this.#sizes ?? new Map()).set(container, size);
    return size;
  }
}
