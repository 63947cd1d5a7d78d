import { checkpoint } from '../pacing/pacer.ts';
import { compareText } from '../text/strings.ts';
import { toList, valueError } from './expect.ts';
import { type Dict, Float, isDict, isList, type List, PyObject, Tuple, typeName, type Value } from './value.ts';
import { checkSize, Walk } from './walk.ts';

/** Python's `bool()`. */
export function isTruthy(value: Value): boolean {
  if (typeof value !== 'object' || value === null) return Boolean(value);
  if (isList(value) || value instanceof Uint8Array) return value.length > 0;
  if (isDict(value)) return value.size > 0;
  if (value instanceof Float) return value.value !== 0;
  return value.isTruthy?.() ?? value.length?.() !== 0;
}

/** The number that a bool, int or float stands for. */
export function numeric(value: Value): number | bigint | undefined {
  if (typeof value === 'number' || typeof value === 'bigint') return value;
  if (typeof value === 'boolean') return Number(value);
  return value instanceof Float ? value.value : undefined;
}

/** Python's `==`. */
export const equals = (a: Value, b: Value): boolean => areEqual(a, b);

function areEqual(a: Value, b: Value, walk?: Walk): boolean {
  checkpoint(1);
  if (typeof a === typeof b && typeof a !== 'object') return a === b;
  if (a instanceof PyObject || b instanceof PyObject) return objectEquals(a, b) || objectEquals(b, a) || a === b;
  const x = numeric(a);
  const y = numeric(b);
  if (x !== undefined && y !== undefined) return x <= y && x >= y;
  if (isList(a) && isList(b)) return a instanceof Tuple === b instanceof Tuple && listsEqual(a, b, walk);
  if (isDict(a) && isDict(b)) return dictsEqual(a, b, walk);
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.compare(a, b) === 0;
  return a === b;
}

const objectEquals = (a: Value, b: Value) => a instanceof PyObject && a.equals?.(b) === true;

function listsEqual(a: List, b: List, walk = new Walk(a)): boolean {
  if (a.length !== b.length) return false;
  walk.visit(a.length);
  return a.every((item, index) => areEqual(item, b[index] ?? null, walk));
}

function dictsEqual(a: Dict, b: Dict, walk = new Walk(a)): boolean {
  const { size } = a;
  if (size !== b.size) return false;
  walk.visit(size);
  for (const [key, item] of a) {
    const other = b.get(dictKey(b, key));
    if (other === undefined || !areEqual(item, other, walk)) return false;
  }
  return true;
}

/** Python's ordering: negative, zero or positive, and NaN when a NaN is involved. Fails on types that have no order. */
export function compare(a: Value, b: Value, operator = '<'): number {
  checkpoint(1);
  if (typeof a === 'string' && typeof b === 'string') return compareText(a, b);
  if (typeof a === 'number' && typeof b === 'number') return a - b;
  const x = numeric(a);
  const y = numeric(b);
  if (x !== undefined && y !== undefined) return x < y ? -1 : x > y ? 1 : x <= y ? 0 : Number.NaN;
  if (isList(a) && isList(b) && a instanceof Tuple === b instanceof Tuple) return compareLists(a, b, operator);
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.compare(a, b);
  const forward = a instanceof PyObject ? a.compare?.(b) : undefined;
  if (forward !== undefined) return forward;
  const backward = b instanceof PyObject ? b.compare?.(a) : undefined;
  if (backward !== undefined) return -backward;
  throw valueError(`'${operator}' not supported between instances of '${typeName(a)}' and '${typeName(b)}'`);
}

function compareLists(a: List, b: List, operator: string): number {
  for (let index = 0; index < a.length && index < b.length; index++) {
    const [x = null, y = null] = [a[index], b[index]];
    if (!equals(x, y)) return compare(x, y, operator);
  }
  return a.length - b.length;
}

/** Python's `item in container`. */
export function contains(container: Value, item: Value): boolean {
  if (isDict(container)) return container.has(dictKey(container, item));
  if (container instanceof Uint8Array && item instanceof Uint8Array) {
    return Buffer.from(container).includes(Buffer.from(item));
  }
  if (container instanceof PyObject && container.contains) return container.contains(item);
  const text = container instanceof PyObject ? container.text : container;
  if (typeof text !== 'string') return toList(container).some((other) => equals(other, item));
  const part = item instanceof PyObject ? item.text : item;
  if (typeof part === 'string') return text.includes(part);
  throw valueError(`'in <string>' requires string as left operand, not ${typeName(item)}`);
}

/** The key to read or write `key` under: to Python `1`, `1.0` and `true` are one key, and so are equal tuples. */
export function dictKey(dict: Dict, key: Value): Value {
  if (typeof key === 'string' || key === null || dict.has(key)) return key;
  if (typeof key === 'number') return integerKey(dict, key);
  if (key instanceof PyObject && key.text !== undefined) return key.text;
  if (key instanceof PyObject) key.equals?.(null); // an undefined key fails here, even in an empty dict
  if (!isHashable(key)) throw valueError(`unhashable type: '${typeName(key)}'`);
  for (const known of dict.keys()) if (equals(known, key)) return known;
  return key instanceof Float ? floatKey(key) : key;
}

/** Each whole float that has been a key, so that an integer finds its equal without a search of the dict. */
const wholeFloats = new Map<number, Float>();

/** The object to write a float under, as a key. */
export function floatKey(key: Float): Float {
  if (!Number.isInteger(key.value) || Object.is(key.value, -0)) return key;
  const known = wholeFloats.get(key.value) ?? key;
  wholeFloats.set(key.value, known);
  return known;
}

function integerKey(dict: Dict, key: number): Value {
  if ((key === 0 || key === 1) && dict.has(key === 1)) return key === 1;
  const float = wholeFloats.get(key);
  return float && dict.has(float) ? float : key;
}

export function isHashable(value: Value): boolean {
  return value instanceof Tuple ? holdsOnlyHashable(value, new Walk()) : !isList(value) && !isDict(value);
}

function holdsOnlyHashable(items: Tuple, walk: Walk): boolean {
  walk.visit(items.length);
  return items.every((item) => (item instanceof Tuple ? holdsOnlyHashable(item, walk) : isHashable(item)));
}

/** Text that is the same for equal values, lists and dicts included: a key for a JavaScript Set or Map. */
export const hashKey = (value: Value): string => keyText(isList(value) || isDict(value) ? checkSize(value) : value);

function keyText(value: Value): string {
  checkpoint(1);
  if (typeof value === 'string') return `${value.length}"${value}`;
  if (isList(value)) return `${value instanceof Tuple ? '(' : '['}${value.map(keyText).join()}]`;
  if (isDict(value)) {
    return `{${Array.from(value, (entry) => entry.map(keyText).join(':'))
      .sort()
      .join()}}`;
  }
  if (value instanceof Uint8Array) return `b${value.join('.')}`;
  if (value instanceof PyObject) return value.text === undefined ? `<${value.repr()}>` : keyText(value.text);
  const number = numeric(value);
  return String(typeof number === 'number' && Number.isInteger(number) ? BigInt(number) : number);
}
