import { FettleError } from '../diagnostics/diagnostic.ts';
import { type Dict, Float, isDict, isList, type List, PyObject, typeName, type Value } from './value.ts';

/** An operation that its values do not allow. The template engine adds the place and the filter's name. */
export function valueError(summary: string, hint?: string): FettleError {
  return new FettleError({ code: 'invalid-value', summary, hint });
}

/** The error for a value of another type than `expected`, which is a phrase such as 'a list'. */
export function wrongType(expected: string, value: Value): FettleError {
  return valueError(`expected ${expected}, got ${typeName(value)}`);
}

/** Accepts a parameter as it is. */
export const anyValue = (value: Value): Value => value;

/** Accepts only text. `str` would convert any value. */
export function expectString(value: Value): string {
  if (typeof value === 'string') return value;
  if (value instanceof PyObject && value.text !== undefined) return value.text;
  throw wrongType('a string', value);
}

/** As in Python, a boolean is an integer. One past the safe range is rounded. */
export function expectInt(value: Value): number {
  if (typeof value === 'number') return value;
  if (typeof value === 'boolean' || typeof value === 'bigint') return Number(value);
  throw wrongType('an integer', value);
}

/** Accepts an integer, a float or a boolean, and gives JavaScript's number. */
export function expectNumber(value: Value): number {
  if (value instanceof Float) return value.value;
  if (typeof value === 'number' || typeof value === 'boolean' || typeof value === 'bigint') return Number(value);
  throw wrongType('a number', value);
}

/** Accepts only a list. */
export function expectList(value: Value): List {
  if (isList(value)) return value;
  throw wrongType('a list', value);
}

/** Accepts only a dict. */
export function expectDict(value: Value): Dict {
  if (isDict(value)) return value;
  throw wrongType('a dict', value);
}

export function isIterable(value: Value): boolean {
  if (value instanceof PyObject) return value.iterate !== undefined;
  return typeof value === 'string' || isList(value) || isDict(value) || value instanceof Uint8Array;
}

/** What Python's `for` would visit: items, keys or characters. A list is given as it is, so do not change the result. */
export function toList(value: Value): List {
  if (isList(value)) return value;
  if (isDict(value)) return [...value.keys()];
  if (typeof value === 'string' || value instanceof Uint8Array) return [...value];
  if (value instanceof PyObject && value.iterate) return [...value.iterate()];
  throw valueError(`'${typeName(value)}' object is not iterable`);
}
