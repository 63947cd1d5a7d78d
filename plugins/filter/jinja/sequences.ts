import {
  anyValue,
  attributeGetter,
  checkCharacters,
  checkItems,
  defineFilter,
  expectDict,
  expectInt,
  isDict,
  isList,
  type List,
  operate,
  optional,
  PyObject,
  pairsOf,
  reverseText,
  str,
  textLength,
  toList,
  Undefined,
  type Value,
  valueError,
  withoutMarkup,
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
    input: toList,
    run(items) {
      const item = items.at(end === 'first' ? 0 : -1);
      return item === undefined ? new Undefined(`No ${end} item, sequence was empty.`) : item;
    },
  });
}

function positive(value: Value): number {
  const count = expectInt(value);
  if (count < 1) throw valueError('it must be at least 1');
  checkItems(count);
  return count;
}

function batch(items: List, size: number, filler: Value | undefined): List {
  const batches = Array.from({ length: Math.ceil(items.length / size) }, (_, at) =>
    items.slice(at * size, (at + 1) * size),
  );
  const last = batches.at(-1);
  while (last && filler !== undefined && last.length < size) last.push(filler);
  return batches;
}

/** The first columns take the items that are left over. Jinja2 gives the others a filler, even when all are equal. */
function columns(items: List, count: number, filler: Value | undefined): List {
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
  list: defineFilter({ doc: 'The items, keys or characters as a list.', input: toList, run: (items) => items.slice() }),
  batch: defineFilter({
    doc: 'The items in lists of `linecount`.',
    input: toList,
    parameters: { linecount: positive, fill_with: optional(anyValue) },
    run: (items, args) => batch(items, args.linecount, args.fill_with),
  }),
  slice: defineFilter({
    doc: 'The items shared out among `slices` lists.',
    input: toList,
    parameters: { slices: positive, fill_with: optional(anyValue) },
    run: (items, args) => columns(items, args.slices, args.fill_with),
  }),
  items: defineFilter({
    doc: "A dict's pairs of key and value.",
    input: expectDict,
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
    input: withoutMarkup,
    run: (value) => (typeof value === 'string' ? reverseText(value) : toList(value).toReversed()),
  }),
  sum: defineFilter({
    doc: 'The items added up. With `start=[]`, it joins lists.',
    input: toList,
    parameters: { attribute: optional(attributeGetter), start: optional(anyValue, 0) },
    run(items, { attribute, start }) {
      if (typeof start === 'string') throw valueError('text cannot be summed', 'use `join`');
      return (attribute ? items.map(attribute) : items).reduce((total, item) => operate('+', total, item), start);
    },
  }),
};
