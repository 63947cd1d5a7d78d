import type { Dict, Value } from './value.ts';

export interface LazyEntries {
  keys(): Iterable<Value>;
  /** A dict that has the same keys, if there is one, so that they need not be listed to be counted. */
  readonly model?: ReadonlyMap<Value, unknown>;
  /** An entry of `hostvars`. Ansible lets a filter read one though some of the host's variables are undefined. */
  readonly isHostView?: boolean;
  has(key: Value): boolean;
  /** Called at most once for each key; undefined when there is no such key. */
  get(key: Value): Value | undefined;
}

const keysOf = (entries: LazyEntries) => entries.model ?? new Set(entries.keys());

export const isHostView = (dict: Dict): boolean => dict instanceof LazyDict && dict.isHostView;

/** A dict whose values are worked out as they are read, so that `hostvars.web1.port` costs three lookups. */
export class LazyDict extends Map<Value, Value> {
  #pending: LazyEntries | undefined;
  readonly #isHostView: boolean;

  constructor(entries: LazyEntries) {
    super();
    this.#pending = entries;
    this.#isHostView = entries.isHostView ?? false;
  }

  get isHostView(): boolean {
    return this.#isHostView;
  }

  override get(key: Value): Value | undefined {
    const known = super.get(key);
    if (known !== undefined || !this.#pending) return known;
    const value = this.#pending.get(key);
    if (value !== undefined) super.set(key, value);
    return value;
  }

  override has(key: Value): boolean {
    return this.#pending ? this.#pending.has(key) : super.has(key);
  }

  override keys(): MapIterator<Value> {
    return this.#pending ? keysOf(this.#pending).keys() : super.keys();
  }

  override get size(): number {
    return this.#pending ? keysOf(this.#pending).size : super.size;
  }

  override values(): MapIterator<Value> {
    this.#fill();
    return super.values();
  }

  override entries(): MapIterator<[Value, Value]> {
    this.#fill();
    return super.entries();
  }

  override [Symbol.iterator](): MapIterator<[Value, Value]> {
    return this.entries();
  }

  override forEach(visit: (value: Value, key: Value, dict: Map<Value, Value>) => void): void {
    for (const [key, value] of this) visit(value, key, this);
  }

  override set(key: Value, value: Value): this {
    this.#fill();
    return super.set(key, value);
  }

  override delete(key: Value): boolean {
    this.#fill();
    return super.delete(key);
  }

  override clear(): void {
    this.#pending = undefined;
    super.clear();
  }

  #fill(): void {
    if (!this.#pending) return;
    const entries = Array.from(this.#pending.keys(), (key) => [key, this.get(key)] as const);
    this.clear(); // values read earlier went in out of order
    for (const [key, value] of entries) if (value !== undefined) super.set(key, value);
  }
}
