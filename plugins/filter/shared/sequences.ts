import { dictKey, hashKey, PyObject, toList, Undefined, Walk } from 'fettle/internal';
import { type Dict, isList, type List, type Value, wrongType } from 'fettle/plugin';

/** The items of a list, tuple or range; undefined for anything else, text and dicts included. */
export function itemsOf(value: Value): List | undefined {
  if (value instanceof Undefined) value.fail();
  if (isList(value)) return value;
  return value instanceof PyObject && value.iterate && value.text === undefined && value.getItem
    ? toList(value)
    : undefined;
}

export function expectItems(value: Value): List {
  const items = itemsOf(value);
  if (items) return items;
  throw wrongType('a list', value);
}

/** Ansible counts the words None and null as nulls too. */
export function flatten(items: List, levels = Number.POSITIVE_INFINITY, skipNulls = true): List {
  const flat: List = [];
  const walk = new Walk();
  const gather = (list: List, levelsLeft: number) => {
    walk.visit(list.length);
    for (const item of list) {
      if (skipNulls && (item === null || item === 'None' || item === 'null')) continue;
      const inner = itemsOf(item);
      if (inner && levelsLeft >= 1) gather(inner, levelsLeft - 1);
      else flat.push(item);
    }
  };
  gather(items, levels);
  return flat;
}

/** The first of each group of equal items. */
export function distinct(items: List, keyOf: (item: Value) => Value = (item) => item): List {
  const seen = new Set<string>();
  return items.filter((item) => seen.size < seen.add(hashKey(keyOf(item))).size);
}

/** Python's `dict(pairs)`: a later pair wins, and `1` and `1.0` are one key. */
export function dictOf(pairs: Iterable<readonly [Value, Value]>): Dict {
  const dict: Dict = new Map();
  for (const [key, value] of pairs) dict.set(dictKey(dict, key), value);
  return dict;
}
