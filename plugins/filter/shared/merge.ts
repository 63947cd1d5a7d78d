import { dictKey, hashKey, Tuple, Walk } from 'fettle/internal';
import { type Dict, equals, isDict, isList, isTruthy, type List, optional, type Value } from 'fettle/plugin';
import { entryOf } from './parameters.ts';

type MergeLists = (weak: List, strong: List) => List;

export interface MergeOptions {
  readonly recursive: boolean;
  readonly list_merge: MergeLists;
}

const replace: MergeLists = (_weak, strong) => strong;
export const appendOnce: MergeLists = (weak, strong) => [...without(weak, strong), ...strong];

/** `rp` is "remove present": what the stronger list has leaves the weaker. */
const LIST_MERGES: Readonly<Record<string, MergeLists>> = {
  replace,
  keep: (weak) => weak,
  append: (weak, strong) => [...weak, ...strong],
  prepend: (weak, strong) => [...strong, ...weak],
  append_rp: appendOnce,
  prepend_rp: (weak, strong) => [...strong, ...without(weak, strong)],
};

export const mergeParameters = {
  recursive: optional(isTruthy, false),
  list_merge: optional(entryOf(LIST_MERGES), replace),
};

export function without(items: List, unwanted: List): List {
  const keys = new Set(unwanted.map(hashKey));
  return items.filter((item) => !keys.has(hashKey(item)));
}

/** Later dicts win. */
export function mergeAll(dicts: readonly Dict[], options: MergeOptions): Dict {
  const [first, ...others] = dicts;
  if (first && (options.recursive || options.list_merge !== replace)) {
    return dicts.reduceRight((strong, weak) => mergeDicts(weak, strong, options));
  }
  // One copy will do, however many there are.
  const merged: Dict = new Map(first);
  for (const dict of others) for (const [key, value] of dict) merged.set(dictKey(merged, key), value);
  return merged;
}

export function mergeDicts(weak: Dict, strong: Dict, options: MergeOptions, walk = new Walk()): Dict {
  // Ansible does not merge a dict with its equal, so their lists are not doubled.
  if (options.list_merge !== replace && equals(weak, strong)) return strong;
  const merged = new Map(weak);
  walk.visit(merged.size + strong.size);
  for (const [strongKey, value] of strong) {
    const key = dictKey(merged, strongKey);
    merged.set(key, mergeValues(merged.get(key), value, options, walk));
  }
  return merged;
}

function mergeValues(weak: Value | undefined, strong: Value, options: MergeOptions, walk: Walk): Value {
  if (isDict(weak) && isDict(strong)) return options.recursive ? mergeDicts(weak, strong, options, walk) : strong;
  return isPlainList(weak) && isPlainList(strong) ? options.list_merge(weak, strong) : strong;
}

const isPlainList = (value: unknown): value is List => isList(value) && !(value instanceof Tuple);
