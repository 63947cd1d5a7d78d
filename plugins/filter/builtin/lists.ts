import { attributeGetter, checkItems, definedItems, isHashable, toList, tuple } from 'fettle/internal';
import {
  anyValue,
  defineFilter,
  expectInt,
  isTruthy,
  type List,
  optional,
  restArguments,
  type Value,
  valueError,
} from 'fettle/plugin';
import { distinct, flatten } from '../shared/sequences.ts';

function count(value: Value): number {
  if (expectInt(value) < 0) throw valueError('it cannot be negative');
  return expectInt(value);
}

function zipped(lists: readonly List[], length: number, fill: Value): List {
  return Array.from({ length }, (_, index) =>
    tuple(definedItems(lists.map((list) => (index < list.length ? (list[index] ?? null) : fill)))),
  );
}

function product(lists: readonly List[]): List {
  const total = lists.reduce((size, list) => size * list.length, 1);
  checkItems(total * lists.length);
  if (total === 0) return [];
  return lists
    .reduce<List[]>((rows, list) => rows.flatMap((row) => list.map((item) => [...row, item])), [[]])
    .map(tuple);
}

/** Every way to pick `size` of the items: in every order, or only in the order that they have. */
function selections(items: List, size: number, order: 'any' | 'kept'): List {
  if (size > items.length) return [];
  let total = 1;
  for (let taken = 0; taken < size; taken++) total *= (items.length - taken) / (order === 'any' ? 1 : taken + 1);
  checkItems(total * size);
  const pick = (chosen: List, left: List): List => {
    if (chosen.length === size) return [tuple(chosen)];
    if (chosen.length + left.length < size) return [];
    const isLast = chosen.length + 1 === size;
    const after = (index: number) => (order === 'any' ? left.toSpliced(index, 1) : left.slice(index + 1));
    return left.flatMap((item, index) => pick([...chosen, item], isLast ? [] : after(index)));
  };
  return pick([], items);
}

export default {
  flatten: defineFilter({
    doc: 'Nested lists as one list, without nulls.',
    input: toList,
    parameters: { levels: optional(expectInt), skip_nulls: optional(isTruthy, true) },
    run: (items, { levels, skip_nulls }) => flatten(items, levels, skip_nulls),
  }),

  unique: defineFilter({
    doc: 'The list without repeated items; case is ignored unless case_sensitive is set.',
    input: toList,
    parameters: { case_sensitive: optional(isTruthy), attribute: optional(anyValue) },
    run(items, { case_sensitive, attribute = null }) {
      const get = attributeGetter(attribute);
      // With lists or dicts among the items, Ansible falls back to a comparison that minds case.
      const hasCollections = attribute === null && !items.every(isHashable);
      if (hasCollections && case_sensitive === false) {
        throw valueError('case cannot be ignored in lists or dicts', 'leave out case_sensitive, or give an attribute');
      }
      const mindsCase = case_sensitive ?? hasCollections;
      const fold = (key: Value) => (typeof key === 'string' && !mindsCase ? key.toLowerCase() : key);
      return distinct(items, (item) => fold(get(item)));
    },
  }),

  zip: defineFilter({
    doc: 'Pairs up the items of several lists, as far as the shortest goes.',
    input: definedItems,
    parameters: { others: restArguments(toList), strict: optional(isTruthy, false) },
    run(first, { others, strict }) {
      if (strict && others.some(({ length }) => length !== first.length)) {
        throw valueError('the lists differ in length');
      }
      return zipped([first, ...others], Math.min(first.length, ...others.map(({ length }) => length)), null);
    },
  }),

  zip_longest: defineFilter({
    doc: 'Pairs up the items of several lists, as far as the longest goes.',
    input: definedItems,
    parameters: { others: restArguments(toList), fillvalue: optional(anyValue, null) },
    run: (first, { others, fillvalue }) =>
      zipped([first, ...others], Math.max(first.length, ...others.map(({ length }) => length)), fillvalue),
  }),

  product: defineFilter({
    doc: 'Every way to take one item from each list.',
    input: definedItems,
    parameters: { others: restArguments(definedItems), repeat: optional(count, 1) },
    run(first, { others, repeat }) {
      checkItems(repeat * repeat);
      return product(Array.from({ length: repeat }, () => [first, ...others]).flat());
    },
  }),

  permutations: defineFilter({
    doc: 'Every ordering of the items, or of r of them.',
    input: definedItems,
    parameters: { r: optional(count) },
    run: (items, { r = items.length }) => selections(items, r, 'any'),
  }),

  combinations: defineFilter({
    doc: 'Every choice of r of the items.',
    input: definedItems,
    parameters: { r: count },
    run: (items, { r }) => selections(items, r, 'kept'),
  }),
};
