import { checkItems } from '../../diagnostics/template-limits.ts';
import { equals, numeric } from '../../values/compare.ts';
import { type List, PyObject, type Value } from '../../values/value.ts';
import { TUPLE_METHODS } from '../methods/containers.ts';
import { bindMethod } from '../methods/method.ts';
import { Undefined } from '../model/undefined.ts';

/** Python's `range`: it can be measured, indexed and sliced without being made into a list. */
export class Range extends PyObject {
  readonly typeName = 'range';

  constructor(
    readonly start: number,
    readonly stop: number,
    readonly step: number,
  ) {
    super();
  }

  repr(): string {
    return `range(${this.start}, ${this.stop}${this.step === 1 ? '' : `, ${this.step}`})`;
  }

  override length(): number {
    return Math.max(0, Math.ceil((this.stop - this.start) / this.step));
  }

  at(index: number): number {
    return this.start + index * this.step;
  }

  override iterate(): List {
    const length = this.length();
    checkItems(length);
    const items = new Array<Value>(length);
    for (let index = 0; index < length; index++) items[index] = this.at(index);
    return items;
  }

  override toData(): List {
    return this.iterate();
  }

  override equals(other: Value): boolean {
    return other instanceof Range && equals(this.iterate(), other.iterate());
  }

  override getItem(key: Value): Value | undefined {
    if (typeof key !== 'number') return undefined;
    const index = key < 0 ? key + this.length() : key;
    return index >= 0 && index < this.length() ? this.at(index) : undefined;
  }

  override contains(item: Value): boolean {
    if (item instanceof Undefined) item.fail();
    const index = (Number(numeric(item)) - this.start) / this.step;
    return Number.isInteger(index) && index >= 0 && index < this.length();
  }

  override getAttribute(name: string): Value | undefined {
    if (name === 'count' || name === 'index') return bindMethod(TUPLE_METHODS, this.iterate(), name);
    return name === 'start' || name === 'stop' || name === 'step' ? this[name] : undefined;
  }
}
