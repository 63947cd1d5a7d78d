import { isProxy } from 'node:util/types';
import { getOrAdd } from '../../helpers/memoize.ts';
import { Deferred } from '../../values/deferred.ts';
import { isHostView, LazyDict } from '../../values/lazy-dict.ts';
import { keepTemplateKeys } from '../../values/template-keys.ts';
import { type Dict, isDict, isList, type List, Tuple, tuple, type Value } from '../../values/value.ts';
import { Walk } from '../../values/walk.ts';

type Convert = (item: Value) => Value;

const UNREAD = Symbol('unread');

export const isLazyList = (value: Value): boolean => isList(value) && isProxy(value);

/** A new list whose items are converted as they are read, so that one which cannot be rendered harms no other. */
function lazyList(source: List, convert: Convert): List {
  return new Proxy(new Array(source.length).fill(UNREAD), {
    get(items, key) {
      const index = key as unknown as number;
      if (items[index] === UNREAD) items[index] = convert(source[index] ?? null);
      return items[index];
    },
  });
}

function lazyDict(source: Dict, convert: Convert): Dict {
  return new LazyDict({
    model: source,
    isHostView: isHostView(source),
    keys: () => source.keys(),
    has: (key) => source.has(key),
    get(key) {
      const item = source.get(key);
      return item === undefined ? item : convert(item);
    },
  });
}

export function convertLazily(container: List | Dict, convert: Convert): List | Dict {
  if (container instanceof Tuple) return tuple(container.map(convert));
  return isList(container) ? lazyList(container, convert) : keepTemplateKeys(lazyDict(container, convert), container);
}

/** A copy that a template may change at any depth. Only the parts that it reads are copied. */
export function privateCopy(value: Value): Value {
  if (value instanceof Tuple) return copyTuple(value, new Walk());
  return isList(value) || isDict(value) ? convertLazily(value, privateCopy) : value;
}

function copyTuple(items: Tuple, walk: Walk): Tuple {
  walk.visit(items.length);
  return tuple(items.map((item) => (item instanceof Tuple ? copyTuple(item, walk) : privateCopy(item))));
}

const scanned = new WeakMap<List | Dict, boolean>();

/** Whether anything inside still has to be rendered. Each container is looked through once. */
export function needsRendering(container: List | Dict): boolean {
  return getOrAdd(scanned, container, () => holdsDeferred(container, new Walk(container)));
}

function holdsDeferred(value: Value, walk: Walk): boolean {
  if (typeof value !== 'object') return false;
  // What is lazy renders itself, and looking inside would make it do so.
  if (value instanceof LazyDict || isLazyList(value)) return false;
  if (!isList(value) && !isDict(value)) return value instanceof Deferred;
  walk.visit(isList(value) ? value.length : value.size);
  for (const item of value.values()) if (holdsDeferred(item, walk)) return true;
  return false;
}
