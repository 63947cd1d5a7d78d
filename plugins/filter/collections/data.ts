import { attributeGetter, compare, dictKey, operate, toList } from 'fettle/internal';
import {
  anyValue,
  compileRegex,
  type Dict,
  defineFilter,
  expectDict,
  expectString,
  isDict,
  isList,
  isTruthy,
  type List,
  optional,
  repr,
  restArguments,
  type Value,
  valueError,
} from 'fettle/plugin';
import { IN_ORDER } from '../builtin/sets.ts';
import { type MergeOptions, mergeDicts, mergeParameters } from '../shared/merge.ts';
import { entryOf } from '../shared/parameters.ts';
import { dictOf, distinct, expectItems, flatten } from '../shared/sequences.ts';
import { compareVersions } from '../shared/versions.ts';

function pairOf(value: Value): [Value, Value] {
  const [key, item, ...extra] = toList(value);
  if (key === undefined || item === undefined || extra.length > 0) throw valueError('each item must be a pair');
  return [key, item];
}

function mergeByKey(lists: readonly List[], key: string, options: MergeOptions): List {
  const merged = new Map<Value, Dict>();
  for (const item of lists.flat().map(expectDict)) {
    const name = item.get(key);
    if (name !== undefined) merged.set(name, mergeDicts(merged.get(name) ?? new Map(), item, options));
  }
  return [...merged].sort(([a], [b]) => compare(a, b)).map(([, item]) => item);
}

/** Unlike the built-in set filters, these take any number of lists and always keep their order. */
const listsFilter = (doc: string, combine: (a: List, b: List) => List) =>
  defineFilter({
    doc,
    input: expectItems,
    parameters: { others: restArguments(expectItems), flatten: optional(isTruthy, false) },
    run(first, { others, flatten: isNested }) {
      const [start = [], ...rest] = isNested ? [first, ...others].flat().map(expectItems) : [first, ...others];
      return rest.length === 0 ? start : distinct(rest.reduce(combine, start));
    },
  });

const KEY_MATCHERS: Readonly<Record<string, (key: string, target: string) => boolean>> = {
  equal: (key, target) => key === target,
  starts_with: (key, target) => key.startsWith(target),
  ends_with: (key, target) => key.endsWith(target),
  regex: (key, target) => compileRegex(target).match(key) !== undefined,
};

type Entry = [key: Value, value: Value];

/** A filter that rebuilds each dict of a list, entry by entry. */
function keysFilter(
  doc: string,
  rewrite: (entry: Entry, targets: List, matches: (target: Value) => boolean) => Entry[],
) {
  return defineFilter({
    doc,
    input: expectItems,
    parameters: { target: anyValue, matching_parameter: optional(anyValue, 'equal') },
    run(items, { target, matching_parameter }) {
      const matcher = entryOf(KEY_MATCHERS)(matching_parameter);
      const each = (entry: Entry) =>
        rewrite(entry, isList(target) ? target : [target], (wanted) =>
          matcher(expectString(entry[0]), expectString(wanted)),
        );
      return items.map((item) => new Map([...expectDict(item)].flatMap(each)));
    },
  });
}

export default {
  lists_union: listsFilter('The items of any of the lists, in order.', IN_ORDER.union),
  lists_intersect: listsFilter('The items that all the lists have, in order.', IN_ORDER.intersect),
  lists_difference: listsFilter('The items that only the first list has, in order.', IN_ORDER.difference),
  lists_symmetric_difference: listsFilter(
    'The items that an odd number of the lists have, in order.',
    IN_ORDER.symmetricDifference,
  ),

  keep_keys: keysFilter('Keeps only some keys in a list of dicts.', (entry, targets, matches) =>
    targets.some(matches) ? [entry] : [],
  ),
  remove_keys: keysFilter('Removes keys from a list of dicts.', (entry, targets, matches) =>
    targets.some(matches) ? [] : [entry],
  ),
  replace_keys: keysFilter('Renames keys in a list of dicts.', ([key, value], targets, matches) => {
    const renaming = targets.map(expectDict).find((target) => matches(target.get('before') ?? null));
    return [[renaming ? expectString(renaming.get('after') ?? null) : key, value]];
  }),

  dict: defineFilter({
    doc: 'A list of pairs as a dict.',
    run: (pairs) => (isDict(pairs) ? pairs : dictOf(toList(pairs).map(pairOf))),
  }),

  dict_kv: defineFilter({
    doc: 'A dict that holds the input under one key.',
    parameters: { key: anyValue },
    run: (value, { key }) => dictOf([[key, value]]),
  }),

  groupby_as_dict: defineFilter({
    doc: 'A list as a dict, with each item under one of its attributes.',
    input: expectItems,
    parameters: { attribute: attributeGetter },
    run(items, { attribute }) {
      const result: Dict = new Map();
      for (const item of items) {
        const key = dictKey(result, attribute(item));
        if (result.has(key)) throw valueError(`several items have the value ${repr(key)}`);
        result.set(key, item);
      }
      return result;
    },
  }),

  lists_mergeby: defineFilter({
    doc: 'Merges lists of dicts, joining those that agree on one key.',
    parameters: { terms: restArguments(anyValue), ...mergeParameters },
    run(first, { terms, ...options }) {
      const lists = [first, ...terms.slice(0, -1)].map((term) => flatten(expectItems(term), 1));
      return mergeByKey(lists, expectString(terms.at(-1) ?? null), options);
    },
  }),

  counter: defineFilter({
    doc: 'How often each item occurs.',
    input: toList,
    run(items) {
      const counts = new Map<Value, number>();
      for (const item of items) counts.set(dictKey(counts, item), (counts.get(dictKey(counts, item)) ?? 0) + 1);
      return counts;
    },
  }),

  accumulate: defineFilter({
    doc: 'The running totals of a list.',
    input: toList,
    run(items) {
      const totals: List = [];
      for (const item of items) totals.push(totals.length > 0 ? operate('+', totals.at(-1) ?? null, item) : item);
      return totals;
    },
  }),

  version_sort: defineFilter({
    doc: 'Sorts a list of versions.',
    input: (value) => toList(value).map(expectString),
    parameters: { reverse: optional(isTruthy, false) },
    run: (versions, { reverse }) => versions.sort((a, b) => (reverse ? compareVersions(b, a) : compareVersions(a, b))),
  }),
};
