import {
  attributeGetter,
  checkCharacters,
  checkItems,
  definedEntries,
  definedItems,
  Markup,
  PyObject,
  pairsOf,
  Range,
  reverseText,
  sumOf,
  textLength,
  toList,
  Undefined,
} from 'fettle/internal';
import {
  anyValue,
  defineFilter,
  expectInt,
  isDict,
  isList,
  type List,
  optional,
  str,
  type Value,
  valueError,
  wrongType,
} from 'fettle/plugin';

function lengthOf(value: Value): number {
  if (typeof value === 'string') return textLength(value);
  if (isList(value) || value instanceof Uint8Array) return value.length;
  if (isDict(value)) return value.size;
  if (value instanceof PyObject && value.length) return value.length();
  throw wrongType('text, a list or a dict', value);
}

function itemAtEnd(end: 'first' | 'last') {
  return defineFilter({
    doc: `The ${end} item; undefined if there is none.`,
    run(value) {
      const index = end === 'first' ? 0 : -1;
      const item = value instanceof Range ? value.getItem(index) : toList(value).at(index);
      return item === undefined ? new Undefined(`No ${end} item, sequence was empty.`) : item;
    },
  });
}

function count(value: Value): number {
  checkItems(expectInt(value));
  return expectInt(value);
}

function batch(items: List, size: number, filler: Value | undefined): List {
  // In Jinja2 a batch of such a size is never full, unless it is empty.
  if (size < 1) return items.length === 0 ? [] : size === 0 ? [[], items] : [items];
  const batches = Array.from({ length: Math.ceil(items.length / size) }, (_, at) =>
    items.slice(at * size, (at + 1) * size),
  );
  const last = batches.at(-1);
  while (last && filler !== undefined && last.length < size) last.push(filler);
  return batches;
}

/** The first columns take the items that are left over. Jinja2 gives the others a filler, even when all are equal. */
function columns(items: List, count: number, filler: Value | undefined): List {
  if (count === 0) throw valueError('division by zero');
  const [size, longer] = [Math.floor(items.length / count), items.length % count];
  const startOf = (column: number) => column * size + Math.min(column, longer);
  return Array.from({ length: count }, (_, column) => [
    ...items.slice(startOf(column), startOf(column + 1)),
    ...(filler !== undefined && column >= longer ? [filler] : []),
  ]);
}

function join(texts: string[], separator: string): string {
  checkCharacters(texts.reduce((total, text) => total + text.length + separator.length, 0));
  return texts.join(separator);
}

const length = defineFilter({ doc: 'The number of items or characters.', run: lengthOf });

export default {
  length,
  count: length,
  first: itemAtEnd('first'),
  last: itemAtEnd('last'),
  list: defineFilter({
    doc: 'The items, keys or characters as a list.',
    input: definedItems,
    run: (items) => items.slice(),
  }),
  batch: defineFilter({
    doc: 'The items in lists of `linecount`.',
    input: definedItems,
    parameters: { linecount: count, fill_with: optional(anyValue) },
    run: (items, args) => batch(items, args.linecount, args.fill_with),
  }),
  slice: defineFilter({
    doc: 'The items shared out among `slices` lists.',
    input: definedItems,
    parameters: { slices: count, fill_with: optional(anyValue) },
    run: (items, args) => columns(items, args.slices, args.fill_with),
  }),
  items: defineFilter({
    doc: "A dict's pairs of key and value.",
    input: definedEntries,
    run: pairsOf,
  }),
  join: defineFilter({
    doc: 'The items as one text, with `d` between them.',
    input: toList,
    parameters: { d: optional(str, ''), attribute: optional(attributeGetter) },
    run: (items, { d, attribute }) => join((attribute ? items.map(attribute) : items).map(str), d),
  }),
  reverse: defineFilter({
    doc: 'The items or characters in the opposite order.',
    run(value) {
      if (value instanceof Markup) return new Markup(reverseText(value.text));
      return typeof value === 'string' ? reverseText(value) : definedItems(value).toReversed();
    },
  }),
  sum: defineFilter({
    doc: 'The items added up. With `start=[]`, it joins lists.',
    input: toList,
    parameters: { attribute: optional(attributeGetter), start: optional(anyValue, 0) },
    run(items, { attribute, start }) {
      if (typeof start === 'string') throw valueError('text cannot be summed', 'use `join`');
      return sumOf(attribute ? items.map(attribute) : items, start);
    },
  }),
};
