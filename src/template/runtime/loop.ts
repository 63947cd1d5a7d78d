import { equals } from '../../values/compare.ts';
import { valueError } from '../../values/expect.ts';
import type { List, Value } from '../../values/value.ts';
import { Builtin } from '../methods/method.ts';
import { Undefined } from '../model/undefined.ts';
import { TemplateObject } from './finalize.ts';

/** The `loop` of a `for`. A filtered loop tests each item as late as it can, since the body may affect the test. */
export class Loop extends TemplateObject {
  readonly typeName = 'LoopContext';
  index = -1;
  readonly #accepted: List;
  #tested = 0;
  #lastChanged: List | undefined;

  constructor(
    private readonly items: List,
    private readonly depth: number,
    private readonly accepts?: (item: Value) => boolean,
    private readonly recurse?: (items: Value) => Value,
  ) {
    super();
    this.#accepted = accepts ? [] : items;
  }

  /** Undefined past the end. */
  at(index: number): Value | undefined {
    while (this.accepts && index >= this.#accepted.length && this.#tested < this.items.length) {
      const item = this.items[this.#tested++] ?? null;
      if (this.accepts(item)) this.#accepted.push(item);
    }
    return index < this.#accepted.length ? this.#accepted[index] : undefined;
  }

  override length(): number {
    this.at(Number.POSITIVE_INFINITY);
    return this.#accepted.length;
  }

  repr(): string {
    return `<LoopContext ${this.index + 1}/${this.length()}>`;
  }

  override call([items = null]: List): Value {
    if (!this.recurse) throw valueError("only a loop marked 'recursive' can be called");
    return this.recurse(items);
  }

  override getAttribute(name: string): Value | undefined {
    const { index } = this;
    switch (name) {
      case 'index':
        return index + 1;
      case 'index0':
        return index;
      case 'first':
        return index === 0;
      case 'last':
        return this.at(index + 1) === undefined;
      case 'length':
        return this.length();
      case 'revindex':
        return this.length() - index;
      case 'revindex0':
        return this.length() - index - 1;
      case 'depth':
        return this.depth + 1;
      case 'depth0':
        return this.depth;
      case 'previtem':
        return this.#neighbour(index - 1, 'previous');
      case 'nextitem':
        return this.#neighbour(index + 1, 'next');
      case 'cycle':
        return new Builtin(name, (choices) => this.#cycle(choices));
      case 'changed':
        return new Builtin(name, (values) => this.#changed(values));
      default:
        return undefined;
    }
  }

  #neighbour(index: number, which: string): Value {
    const item = this.at(index);
    return item === undefined ? new Undefined(`there is no ${which} item`) : item;
  }

  #cycle(choices: List): Value {
    if (choices.length === 0) throw valueError('there are no items to cycle through');
    return choices[this.index % choices.length] ?? null;
  }

  #changed(values: List): boolean {
    const changed = !this.#lastChanged || !equals(this.#lastChanged, values);
    this.#lastChanged = values;
    return changed;
  }
}
