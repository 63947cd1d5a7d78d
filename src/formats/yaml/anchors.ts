import type { Span } from '../../diagnostics/diagnostic.ts';
import { MAX_NESTING } from '../../diagnostics/limits.ts';
import { Deferred } from '../../values/deferred.ts';
import { type Dict, isDict, isList, type List, type Value } from '../../values/value.ts';
import { tooDeep, yamlError } from './errors.ts';

/** Aliases may stand for this many values, and for this many more for each value that is written out. */
const BASE_ALLOWANCE = 1_000_000;
const ALLOWANCE_PER_NODE = 100;
/** Long text counts as several values. */
const CHARACTERS_PER_VALUE = 100;

interface Extent {
  size: number;
  depth: number;
}

/** A document's anchors. An alias costs nothing to load, but whatever later walks the data pays for all of it. */
export class Anchors {
  readonly #values = new Map<string, Value>();
  readonly #extents = new Map<List | Dict, Extent>();
  #allowance: number;

  constructor(nodeCount: number) {
    this.#allowance = BASE_ALLOWANCE + ALLOWANCE_PER_NODE * nodeCount;
  }

  names(): Iterable<string> {
    return this.#values.keys();
  }

  clear(): void {
    this.#values.clear();
  }

  /** Called once the value is complete, so that nothing can contain itself. */
  define(name: string, value: Value): void {
    this.#values.set(name, value);
  }

  use(name: string, span: Span): Value | undefined {
    const value = this.#values.get(name);
    if (value === undefined) return undefined;
    const { size, depth } = this.#measure(value);
    if (depth > MAX_NESTING) throw tooDeep(span);
    this.#allowance -= size;
    if (this.#allowance >= 0) return value;
    const hint = 'keep shared data in a variable and refer to it with "{{ name }}"';
    throw yamlError('aliases expand to too much data', span, hint, 'yaml-too-large');
  }

  #measure(value: Value): Extent {
    if (!isList(value) && !isDict(value)) {
      const text = value instanceof Deferred ? value.source : value;
      return { size: 1 + (typeof text === 'string' ? text.length / CHARACTERS_PER_VALUE : 0), depth: 0 };
    }
    const known = this.#extents.get(value);
    if (known) return known;
    const extent = { size: 1, depth: 1 };
    for (const item of isDict(value) ? [...value].flat() : value) {
      const { size, depth } = this.#measure(item);
      extent.size += size;
      extent.depth = Math.max(extent.depth, depth + 1);
    }
    this.#extents.set(value, extent);
    return extent;
  }
}
