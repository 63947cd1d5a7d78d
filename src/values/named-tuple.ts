import { type List, tuple, type Value } from './value.ts';

const fieldNames = new WeakMap<List, readonly string[]>();

/** A tuple whose items can also be read as attributes. */
export function namedTuple(fields: Readonly<Record<string, Value>>): List {
  const items = tuple(Object.values(fields));
  fieldNames.set(items, Object.keys(fields));
  return items;
}

export const isNamedTuple = (items: List): boolean => fieldNames.has(items);

export function fieldOf(items: List, name: string): Value | undefined {
  return items[fieldNames.get(items)?.indexOf(name) ?? -1];
}
