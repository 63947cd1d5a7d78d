import {
  definedEntries,
  definedItems,
  dictKey,
  didYouMean,
  entriesAsDicts,
  getItem,
  keepTemplateKeys,
  tuple,
  typeName,
  Undefined,
} from 'fettle/internal';
import {
  anyValue,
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
  str,
  type Value,
  valueError,
} from 'fettle/plugin';
import { mergeAll, mergeParameters } from '../shared/merge.ts';
import { oneOf } from '../shared/parameters.ts';
import { dictOf, expectItems, flatten } from '../shared/sequences.ts';

const itemNames = { key_name: optional(anyValue, 'key'), value_name: optional(anyValue, 'value') };

const dictsOf = (value: Value): Dict[] => (isDict(value) ? [...value.values()] : expectItems(value)).map(expectDict);

function member(dict: Dict, key: Value): Value {
  const value = dict.get(dictKey(dict, key));
  if (value !== undefined) return value instanceof Undefined ? value.fail() : value;
  throw valueError(`an item has no key ${repr(key)}`, didYouMean(str(key), Array.from(dict.keys(), str)));
}

function listAt(item: Dict, path: List, skipMissing: boolean): List {
  let found: Value = item;
  for (const key of path) {
    const dict = expectDict(found);
    if (skipMissing && !dict.has(key)) return [];
    found = member(dict, key);
  }
  if (isList(found)) return definedItems(found);
  throw valueError(`the key ${repr(path.at(-1) ?? null)} should hold a list, not a ${typeName(found)}`);
}

export default {
  combine: defineFilter({
    doc: 'Merges dicts; later ones win.',
    parameters: { others: restArguments(anyValue), ...mergeParameters },
    run(first, { others, ...options }) {
      const terms = flatten([first, ...others], 1);
      const [only = null] = terms;
      if (terms.length === 1 && !isDict(only)) return only;
      const dicts = terms.map(definedEntries);
      return dicts.reduce(keepTemplateKeys, mergeAll(dicts, options));
    },
  }),

  dict2items: defineFilter({
    doc: 'A dict as a list of key and value dicts.',
    input: definedEntries,
    parameters: itemNames,
    run: (dict, { key_name, value_name }) => entriesAsDicts(dict, key_name, value_name),
  }),

  items2dict: defineFilter({
    doc: 'A list of key and value dicts as one dict.',
    input: expectItems,
    parameters: itemNames,
    run: (items, { key_name, value_name }) =>
      dictOf(items.map(expectDict).map((item) => [member(item, key_name), member(item, value_name)])),
  }),

  extract: defineFilter({
    doc: 'Looks the input up in a container, and then any further keys.',
    parameters: { container: anyValue, morekeys: optional(anyValue, []) },
    run(key, { container, morekeys }) {
      const item = getItem(container, key);
      if (isList(morekeys)) return morekeys.reduce<Value>(getItem, item);
      return morekeys === null ? item : getItem(item, morekeys);
    },
  }),

  subelements: defineFilter({
    doc: 'Pairs each dict with every item of a list inside it.',
    input: dictsOf,
    parameters: {
      subelements: (path: Value) => (isList(path) ? path : expectString(path).split('.')),
      skip_missing: optional(isTruthy, false),
    },
    run: (items, { subelements, skip_missing }) =>
      items.flatMap((item) => listAt(item, subelements, skip_missing).map((inner) => tuple([item, inner]))),
  }),

  rekey_on_member: defineFilter({
    doc: 'Dicts in one dict, each under the value of one of its keys.',
    input: dictsOf,
    parameters: { key: anyValue, duplicates: optional(oneOf('error', 'overwrite'), 'error') },
    run(items, { key, duplicates }) {
      const result: Dict = new Map();
      for (const item of items) {
        const name = dictKey(result, member(item, key));
        if (duplicates === 'error' && result.has(name)) throw valueError(`the key ${repr(name)} is not unique`);
        result.set(name, item);
      }
      return result;
    },
  }),
};
