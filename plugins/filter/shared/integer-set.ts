const SMALLEST_TABLE = 8;
const NEIGHBOURS_TRIED = 9;
const REMOVED = Symbol('removed');

/**
 * A set of integers that lists them in the order CPython's set would. Ansible's set filters give that order, which for
 * integers is the same on every run, so a file that lists ports or ids depends on it.
 */
export class IntegerSet {
  #slots: (number | typeof REMOVED | undefined)[] = new Array(SMALLEST_TABLE);
  readonly #members = new Set<number>();
  /** Slots that are in use or once were. */
  #filled = 0;

  constructor(numbers: Iterable<number> = []) {
    for (const number of numbers) this.#add(number);
  }

  get items(): number[] {
    return this.#slots.filter((slot) => typeof slot === 'number');
  }

  union(other: IntegerSet): IntegerSet {
    return this.#copy().#absorb(other);
  }

  intersect(other: IntegerSet): IntegerSet {
    const [small, large] = other.#size > this.#size ? [this, other] : [other, this];
    return new IntegerSet(small.items.filter((number) => large.#members.has(number)));
  }

  difference(other: IntegerSet): IntegerSet {
    if (this.#size >> 2 <= other.#size) {
      return new IntegerSet(this.items.filter((number) => !other.#members.has(number)));
    }
    const result = this.#copy();
    for (const number of other.items) result.#remove(number);
    if (result.#filled - result.#size > Math.floor(result.#mask / 4)) result.#grow();
    return result;
  }

  symmetricDifference(other: IntegerSet): IntegerSet {
    const result = other.#copy();
    for (const number of this.items) if (!result.#remove(number)) result.#add(number);
    return result;
  }

  get #size(): number {
    return this.#members.size;
  }

  get #mask(): number {
    return this.#slots.length - 1;
  }

  #copy(): IntegerSet {
    return new IntegerSet().#absorb(this);
  }

  #absorb(other: IntegerSet): this {
    if ((this.#filled + other.#size) * 5 >= this.#mask * 3) this.#resize((this.#size + other.#size) * 2);
    if (this.#filled === 0 && this.#mask === other.#mask) {
      this.#slots = other.#slots.slice();
      this.#filled = other.#filled;
    }
    const isCopied = this.#filled > this.#size;
    for (const number of other.items) isCopied ? this.#members.add(number) : this.#add(number);
    return this;
  }

  #add(number: number): void {
    if (this.#members.has(number)) return;
    this.#members.add(number);
    const visited = this.#probe(number, undefined);
    const reusable = visited.findLast((index) => this.#slots[index] === REMOVED);
    this.#slots[reusable ?? visited.at(-1) ?? 0] = number;
    if (reusable === undefined && ++this.#filled * 5 >= this.#mask * 3) this.#grow();
  }

  #remove(number: number): boolean {
    if (!this.#members.delete(number)) return false;
    this.#slots[this.#probe(number, number).at(-1) ?? 0] = REMOVED;
    return true;
  }

  #grow(): void {
    this.#resize(this.#size * (this.#size > 50_000 ? 2 : 4));
  }

  #resize(moreThan: number): void {
    const { items } = this;
    this.#slots = new Array(Math.max(SMALLEST_TABLE, 2 ** (32 - Math.clz32(moreThan))));
    this.#filled = items.length;
    for (const number of items) this.#slots[this.#probe(number, undefined).at(-1) ?? 0] = number;
  }

  /** The slots that are tried for `number`, up to the one that holds `wanted`. */
  #probe(number: number, wanted: number | undefined): number[] {
    const visited: number[] = [];
    let rest = BigInt.asUintN(64, BigInt(number === -1 ? -2 : number));
    let start = Number(rest & BigInt(this.#mask));
    for (;;) {
      const last = start + NEIGHBOURS_TRIED <= this.#mask ? start + NEIGHBOURS_TRIED : start;
      for (let index = start; index <= last; index++) {
        visited.push(index);
        if (this.#slots[index] === wanted) return visited;
      }
      rest >>= 5n;
      start = Number((BigInt(start * 5 + 1) + rest) & BigInt(this.#mask));
    }
  }
}
