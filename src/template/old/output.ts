import { parsePythonLiteral } from '../../formats/literal.ts';
import { LazyDict } from '../../values/lazy-dict.ts';
import { str } from '../../values/repr.ts';
import { Float, isDict, isList, Tuple, type Value } from '../../values/value.ts';
import { Walk } from '../../values/walk.ts';
import { BLANK, Undefined } from '../model/undefined.ts';
import { Range } from '../objects/range.ts';
import { display } from '../runtime/finalize.ts';
import { Output } from '../runtime/output.ts';

/**
 * What becomes of the text that a template wrote. With `data`, what looks like a list, a dict, True or False is read
 * as one. With `native`, one value alone keeps its type, and any Python literal is read.
 */
export type Reading = 'text' | 'data' | 'native';

export class OldOutput extends Output {
  #writes = 0;
  /** The value that was written first, until something follows it. */
  #first: Value | undefined;

  constructor(
    private readonly reading: Reading,
    private readonly staysText: (text: string) => boolean,
  ) {
    super();
  }

  override another(): Output {
    return new OldOutput(this.reading, this.staysText);
  }

  override writeText(text: string): void {
    if (this.muted) return;
    this.#writes++;
    if (this.#first !== undefined) super.writeText(this.#textOf(this.#first));
    this.#first = undefined;
    super.writeText(text);
  }

  override write(given: Value): void {
    if (this.muted) return;
    if (given instanceof Undefined) given.fail();
    const value = given instanceof Range ? given.iterate() : given;
    if (this.#writes > 0) this.writeText(this.#textOf(value));
    else [this.#writes, this.#first] = [1, value];
  }

  override get result(): Value {
    const { reading } = this;
    const only = this.#first;
    if (this.#writes === 0) return reading === 'native' ? null : '';
    if (only !== undefined && this.#keeps(only)) return only;
    const text = only === undefined ? str(super.result) : this.#textOf(only);
    if (reading === 'text' || !mayBeData(text, reading)) return text;
    if (typeof only === 'string' && this.staysText(only)) return text;
    const data = parsePythonLiteral(text, { jsonWords: reading === 'data' });
    return data === undefined || typeof data === 'string' ? text : data;
  }

  #keeps(value: Value): boolean {
    if (this.reading === 'native') return typeof value !== 'string' && value !== BLANK;
    if (this.reading === 'text' || value instanceof Tuple) return false;
    // Writing it and reading it back would give the same.
    return typeof value === 'boolean' || ((isList(value) || isDict(value)) && isLiteral(value, new Walk(value)));
  }

  #textOf(value: Value): string {
    if (value === null) return this.reading === 'native' ? 'None' : '';
    return value instanceof Uint8Array ? display(value) : str(value);
  }
}

function mayBeData(text: string, reading: Reading): boolean {
  if (reading === 'native') return /^[-+.\d[{(TFN\n]/.test(text);
  return text.startsWith('[') || text.startsWith('{') || text === 'True' || text === 'False';
}

function isLiteral(value: Value, walk: Walk): boolean {
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return true;
  if (value instanceof Float) return Number.isFinite(value.value);
  // Such as `hostvars`, which is not rendered until it is read.
  if (value instanceof LazyDict) return true;
  if (!isList(value) && !isDict(value)) return false;
  walk.visit(isList(value) ? value.length : value.size);
  for (const item of value.values()) if (!isLiteral(item, walk)) return false;
  return true;
}
