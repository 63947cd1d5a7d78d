/**
 * Data with Python's meaning. A `number` is always an int (a `bigint` once it is past the safe range), and a
 * float is always a `Float`. Bytes that are not UTF-8 live in strings as lone surrogates: see `bytesToText`.
 *
 * Values are shared between hosts and tasks, so nothing may change a list or dict that it did not create.
 */
export type Value = null | boolean | number | bigint | string | Float | Uint8Array | List | Dict | PyObject;
/** Python's list. */
export type List = Value[];
/** Python's dict, in the order in which its keys were set. */
export type Dict = Map<Value, Value>;

/** Python's float, which keeps `1.0` apart from `1`. */
export class Float {
  constructor(readonly value: number) {}
}

/** A list that prints and compares as a tuple. Whatever is derived from one is an ordinary list. */
export class Tuple extends Array<Value> {
  static override get [Symbol.species]() {
    return Array;
  }
}

export function tuple(items: Iterable<Value>): Tuple {
  // Several times quicker than Tuple.from.
  return Object.setPrototypeOf([...items], Tuple.prototype);
}

/** A dict's entries, each a tuple of key and value. */
export function pairsOf(dict: Dict): Tuple[] {
  const pairs: Tuple[] = [];
  for (const entry of dict) pairs.push(Object.setPrototypeOf(entry, Tuple.prototype));
  return pairs;
}

export type Keywords = ReadonlyMap<string, Value>;

/** Any other object that a template can hold: a date, a macro, a loop. Templates reach only what these hooks give. */
export abstract class PyObject {
  abstract readonly typeName: string;
  /** Set by objects that Python counts as strings. */
  declare readonly text?: string;
  abstract repr(): string;
  str?(): string;
  /** For `'{:spec}'.format(object)`. */
  format?(spec: string): string;
  isTruthy?(): boolean;
  equals?(other: Value): boolean;
  /** Negative, zero or positive; undefined when the two cannot be ordered. */
  compare?(other: Value): number | undefined;
  /** `reflected` means that this object is the right operand. Undefined when the operation is not supported. */
  operate?(operator: string, other: Value, reflected: boolean): Value | undefined;
  getAttribute?(name: string): Value | undefined;
  getItem?(key: Value): Value | undefined;
  iterate?(): Iterable<Value>;
  length?(): number;
  /** For an object that need not be iterated to answer `in`. */
  contains?(item: Value): boolean;
  call?(args: List, keywords: Keywords): Value;
  /** What stands for the object in JSON. */
  toData?(): Value;
}

/** Whether a value is a dict. */
export const isDict = (value: unknown): value is Dict => value instanceof Map;
/** Whether a value is a list or a tuple. */
export const isList = (value: unknown): value is List => Array.isArray(value);
export const isInt = (value: unknown): value is number | bigint =>
  typeof value === 'number' || typeof value === 'bigint';

/** The one representation of an integer: a number where that is exact. */
export function int(value: bigint): number | bigint {
  const small = Number(value);
  return Number.isSafeInteger(small) ? small : value;
}

export function typeName(value: Value): string {
  if (value === null) return 'NoneType';
  if (typeof value === 'string') return 'str';
  if (typeof value === 'boolean') return 'bool';
  if (isInt(value)) return 'int';
  if (value instanceof Float) return 'float';
  if (value instanceof Uint8Array) return 'bytes';
  if (isList(value)) return value instanceof Tuple ? 'tuple' : 'list';
  return isDict(value) ? 'dict' : value.typeName;
}
