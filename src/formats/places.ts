import type { SourceFile, Span } from '../diagnostics/diagnostic.ts';
import type { Positions } from '../values/positions.ts';
import type { Value } from '../values/value.ts';

/** Above this many keys, an index is faster than a search. */
const FEW_KEYS = 16;

/** Where a loaded list and its items are. Only offsets are kept; spans are made for whoever asks. */
export class ListPlaces implements Positions {
  constructor(
    private readonly file: SourceFile,
    private readonly start: number,
    /** Start and end of each node in turn. */
    readonly offsets: number[] = [],
  ) {}

  get span(): Span {
    return { file: this.file, start: this.start };
  }

  keySpan(key: Value): Span | undefined {
    return this.valueSpan(key);
  }

  valueSpan(key: Value): Span | undefined {
    return typeof key === 'number' ? this.spanOfNode(key) : undefined;
  }

  protected spanOfNode(index: number): Span | undefined {
    const start = this.offsets[2 * index];
    return start === undefined ? undefined : { file: this.file, start, end: this.offsets[2 * index + 1] };
  }
}

/** A dict's nodes are its keys and values in turn. A key that is listed twice is where it was last. */
export class DictPlaces extends ListPlaces {
  #index: Map<Value, number> | undefined;

  constructor(
    file: SourceFile,
    start: number,
    offsets?: number[],
    readonly keys: Value[] = [],
  ) {
    super(file, start, offsets);
  }

  override keySpan(key: Value): Span | undefined {
    return this.spanOfNode(2 * this.#indexOf(key));
  }

  override valueSpan(key: Value): Span | undefined {
    return this.spanOfNode(2 * this.#indexOf(key) + 1);
  }

  /** Takes over where a key of a merged dict was written. */
  inherit(key: Value, from: DictPlaces): void {
    const first = 4 * from.#indexOf(key);
    this.keys.push(key);
    this.offsets.push(...from.offsets.slice(first, first + 4));
  }

  #indexOf(key: Value): number {
    if (this.keys.length <= FEW_KEYS) return this.keys.lastIndexOf(key);
    this.#index ??= new Map(this.keys.map((known, index) => [known, index]));
    return this.#index.get(key) ?? -1;
  }
}
