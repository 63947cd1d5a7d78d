import { type Dict, Float, int, isDict, isList, PyObject, type Value } from './value.ts';

/** Values written the JavaScript way: objects for dicts, any number. Properties that are undefined are left out. */
export type Plain = Value | readonly Plain[] | PlainObject;
export type PlainObject = { readonly [key: string]: Plain | undefined };

/** A value from JavaScript's data: an object becomes a dict, and a number with a fraction a `Float`. */
export function fromPlain(plain: PlainObject): Dict;
export function fromPlain(plain: Plain): Value;
export function fromPlain(plain: Plain): Value {
  if (typeof plain === 'number') return Number.isSafeInteger(plain) ? plain : new Float(plain);
  if (typeof plain === 'bigint') return int(plain);
  if (typeof plain !== 'object' || plain === null) return plain ?? null;
  if (isDict(plain) || plain instanceof Float || plain instanceof PyObject || plain instanceof Uint8Array) return plain;
  if (isList(plain)) return plain.every(isSettled) ? plain : plain.map((item) => fromPlain(item));
  const dict: Dict = new Map();
  for (const key of Object.keys(plain)) {
    const item = (plain as PlainObject)[key];
    if (item !== undefined) dict.set(key, fromPlain(item));
  }
  return dict;
}

const isSettled = (item: Plain) => typeof item === 'string' || isDict(item);

export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** A convenient view that loses what JavaScript lacks: whole floats, key types and the order of integer keys. */
export function toPlain(value: Dict): JsonObject;
export function toPlain(value: Value): Json;
export function toPlain(value: Value): Json {
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Float) return value.value;
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  if (value instanceof PyObject) return toPlain(value.toData?.() ?? value.str?.() ?? value.repr());
  if (isList(value)) return value.map((item) => toPlain(item));
  // fromEntries defines properties, so a key named __proto__ stays data.
  return Object.fromEntries(Array.from(value, ([key, item]) => [String(toPlain(key)), toPlain(item)]));
}
