// Reading `a.b`, `a[b]` and `a[b:c]`. A template reaches only what is listed here, never a JavaScript property.

import type { Problem } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { memoize } from '../../helpers/memoize.ts';
import { characters } from '../../text/strings.ts';
import { dictKey, isHashable } from '../../values/compare.ts';
import { expectInt, valueError } from '../../values/expect.ts';
import { sameKind } from '../../values/math/arithmetic.ts';
import { fieldOf } from '../../values/named-tuple.ts';
import { repr } from '../../values/repr.ts';
import { Float, isDict, isInt, isList, PyObject, Tuple, typeName, type Value } from '../../values/value.ts';
import { bytesMethod } from '../methods/bytes.ts';
import { DICT_METHODS, LIST_METHODS, TUPLE_METHODS } from '../methods/containers.ts';
import { bindMethod } from '../methods/method.ts';
import { numberProperty } from '../methods/numbers.ts';
import { TEXT_METHODS } from '../methods/text.ts';
import { Undefined } from '../model/undefined.ts';
import { Markup, withoutMarkup } from './markup.ts';
import { Range } from './range.ts';

/** Python's `getattr`: a method or property, and never a dict's item. */
export function findProperty(target: Value, name: string): Value | undefined {
  if (typeof target === 'string') return bindMethod(TEXT_METHODS, target, name);
  if (target instanceof PyObject) return target.getAttribute?.(name);
  if (isDict(target)) return bindMethod(DICT_METHODS, target, name);
  if (target instanceof Tuple) return bindMethod(TUPLE_METHODS, target, name) ?? fieldOf(target, name);
  if (isList(target)) return bindMethod(LIST_METHODS, target, name);
  if (target instanceof Uint8Array) return bytesMethod(target, name);
  return isInt(target) || target instanceof Float ? numberProperty(target, name) : undefined;
}

function findElement(target: Value, key: Value): Value | undefined {
  if (typeof key === 'string' && isDict(target)) return target.get(key);
  if (isDict(target)) return isHashable(key) ? target.get(dictKey(target, key)) : undefined;
  if (target instanceof Undefined) return target;
  const sequence = withoutMarkup(target);
  if (sequence instanceof PyObject) return sequence.getItem?.(key);
  if (typeof key !== 'number' && typeof key !== 'boolean') return undefined;
  if (typeof sequence === 'string') return characters(sequence).at(Number(key));
  return isList(sequence) || sequence instanceof Uint8Array ? sequence.at(Number(key)) : undefined;
}

/** `target.name`: the property, or else the item. */
export function findAttribute(target: Value, name: string): Value | undefined {
  const property = findProperty(target, name);
  return property === undefined ? findElement(target, name) : property;
}

/** `target[key]`: the item, or else the property. */
export function findItem(target: Value, key: Value): Value | undefined {
  if (key instanceof Undefined) return target instanceof Undefined ? target : key;
  const element = findElement(target, key);
  return element === undefined && typeof key === 'string' ? findProperty(target, key) : element;
}

export function describeMissing(target: Value, key: Value): Omit<Problem, 'code'> {
  const summary = `object of type '${typeName(target)}' has no attribute ${repr(key)}`;
  if (isList(target) && typeof key === 'number') return { summary, hint: `the list has ${target.length} item(s)` };
  if (!isDict(target) || typeof key !== 'string') return { summary };
  const names = [...target.keys()].filter((name) => typeof name === 'string');
  return { summary, hint: didYouMean(key, names) };
}

/** `target[key]`, which is Undefined when there is no such thing. */
export function getItem(target: Value, key: Value): Value {
  const value = findItem(target, key);
  return value === undefined ? new Undefined(() => describeMissing(target, key)) : value;
}

/** Reads a path such as `net.addresses.0`, as the `attribute` argument of a filter gives it. */
export function attributeGetter(path: Value): (item: Value) => Value {
  if (path === null) return (item) => item;
  return typeof path === 'string' ? pathGetter(path) : (item) => getItem(item, path);
}

const pathGetter = memoize((path: string) => {
  const keys = path.split('.').map((key) => (/^\d+$/.test(key) ? Number(key) : key));
  return (item: Value) => {
    let value = item;
    for (const key of keys) value = getItem(value, key);
    return value;
  };
});

/** `target[start:stop:step]`, with null for a part that is left out. */
export function sliceOf(target: Value, start: Value, stop: Value, step: Value): Value {
  if (target instanceof Markup) return new Markup(String(sliceOf(target.text, start, stop, step)));
  if (target instanceof Range) {
    const { from, to, stride } = sliceBounds(target.length(), start, stop, step);
    return new Range(target.at(from), target.at(to), target.step * stride);
  }
  const pick = <Item>(items: ArrayLike<Item>): Item[] => {
    const { from, to, stride } = sliceBounds(items.length, start, stop, step);
    const length = Math.max(0, Math.ceil((to - from) / stride));
    return Array.from({ length }, (_, index) => items[from + index * stride] as Item);
  };
  if (typeof target === 'string') {
    const units = characters(target);
    if (typeof units !== 'string' || step !== null) return pick(units).join('');
    const { from, to } = sliceBounds(units.length, start, stop, step);
    return units.slice(from, to);
  }
  if (isList(target)) return sameKind(target, pick(target));
  if (target instanceof Uint8Array) return Uint8Array.from(pick(target));
  throw valueError(`'${typeName(target)}' object cannot be sliced`);
}

function sliceBounds(length: number, start: Value, stop: Value, step: Value) {
  const stride = step === null ? 1 : expectInt(step);
  if (stride === 0) throw valueError('slice step cannot be zero');
  const [lowest, highest] = stride > 0 ? [0, length] : [-1, length - 1];
  const clamp = (bound: Value, fallback: number) => {
    if (bound === null) return fallback;
    const index = expectInt(bound);
    return Math.min(highest, Math.max(lowest, index < 0 ? index + length : index));
  };
  return { from: clamp(start, stride > 0 ? lowest : highest), to: clamp(stop, stride > 0 ? highest : lowest), stride };
}
