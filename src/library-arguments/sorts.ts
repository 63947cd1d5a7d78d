import { Inventory } from '../inventory/inventory.ts';
import { Secrets } from '../secrets/secrets.ts';
import { PyObject } from '../values/value.ts';

/** Not a Map, a Date or a forgotten promise, which have no properties and would pass for an empty object. */
const isObject = (value: unknown) =>
  /^\[object (Object|Module)\]$/.test(Object.prototype.toString.call(value)) && !(value instanceof PyObject);

const isScalar = (value: unknown) => value === null || !['object', 'function', 'symbol'].includes(typeof value);

/** The types that JSON Schema has no word for. */
export const SORTS = {
  undefined: (value: unknown) => value === undefined,
  function: (value: unknown) => typeof value === 'function',
  object: isObject,
  mapping: (value: unknown) => isObject(value) || value instanceof Map,
  data: (value: unknown) =>
    isScalar(value) || isObject(value) || [Array, Map, Uint8Array, PyObject].some((type) => value instanceof type),
  inventory: (value: unknown) => value instanceof Inventory,
  secrets: (value: unknown) => value instanceof Secrets,
  signal: (value: unknown) => value instanceof AbortSignal,
};

export type Sort = keyof typeof SORTS;
