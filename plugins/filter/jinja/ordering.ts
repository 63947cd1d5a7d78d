import {
  attributeGetter,
  compare,
  definedEntries,
  namedTuple,
  pairsOf,
  toList,
  Undefined,
  withoutMarkup,
} from 'fettle/internal';
import {
  anyValue,
  defineFilter,
  equals,
  expectString,
  isTruthy,
  type List,
  optional,
  repr,
  type Value,
  valueError,
} from 'fettle/plugin';

type Key = (item: Value) => Value;

function keyOf(read: Key, caseSensitive: boolean): Key {
  return (item) => {
    const key = withoutMarkup(read(item));
    if (key instanceof Undefined) key.fail();
    return typeof key === 'string' && !caseSensitive ? key.toLowerCase() : key;
  };
}

function sortedBy(items: List, key: Key, reverse = false, order = compare): List {
  return items
    .map((item) => ({ item, key: key(item) }))
    .sort((a, b) => (reverse ? order(b.key, a.key) : order(a.key, b.key)))
    .map(({ item }) => item);
}

/** Equal keys need no order of their own, which `none` and dicts lack. */
const unlessEqual = (a: Value, b: Value) => (equals(a, b) ? 0 : compare(a, b));

const attributeGetters = (attribute: Value) =>
  (typeof attribute === 'string' ? attribute.split(',') : [attribute]).map(attributeGetter);

const flag = optional(isTruthy, false);

function extreme(name: 'smallest' | 'largest') {
  return defineFilter({
    doc: `The ${name} item; undefined if there is none.`,
    input: toList,
    parameters: { case_sensitive: flag, attribute: optional(anyValue, null) },
    run(items, args) {
      if (items.length === 0) return new Undefined('No aggregated item, sequence was empty.');
      const key = keyOf(attributeGetter(args.attribute), args.case_sensitive);
      const sign = name === 'smallest' ? -1 : 1;
      return items.reduce((best, item) => (sign * compare(key(item), key(best)) > 0 ? item : best));
    },
  });
}

function groups(items: List, read: Key, caseSensitive: boolean): List {
  const key = keyOf(read, caseSensitive);
  const found: [grouper: Value, members: List][] = [];
  for (const item of sortedBy(items, key)) {
    const [, members] = found.at(-1) ?? [];
    if (members && equals(key(members[0] ?? null), key(item))) members.push(item);
    else found.push([read(item), [item]]);
  }
  return found.map(([grouper, list]) => namedTuple({ grouper, list }));
}

export default {
  min: extreme('smallest'),
  max: extreme('largest'),
  sort: defineFilter({
    doc: 'The items in order, ignoring case. `attribute` may name several, with commas between.',
    input: toList,
    parameters: { reverse: flag, case_sensitive: flag, attribute: optional(attributeGetters, attributeGetters(null)) },
    run(items, { reverse, case_sensitive, attribute }) {
      const keys = attribute.map((read) => keyOf(read, case_sensitive));
      const key = (keys.length === 1 && keys[0]) || ((item: Value) => keys.map((part) => part(item)));
      return sortedBy(items, key, reverse, unlessEqual);
    },
  }),
  dictsort: defineFilter({
    doc: "A dict's pairs, in order of key or of value.",
    input: definedEntries,
    parameters: { case_sensitive: flag, by: optional(expectString, 'key'), reverse: flag },
    run(dict, { case_sensitive, by, reverse }) {
      if (by !== 'key' && by !== 'value') throw valueError(`it sorts by 'key' or 'value', not ${repr(by)}`);
      return sortedBy(pairsOf(dict), keyOf(attributeGetter(by === 'key' ? 0 : 1), case_sensitive), reverse);
    },
  }),
  groupby: defineFilter({
    doc: 'Pairs of a value of the attribute and the items that have it.',
    input: toList,
    parameters: { attribute: attributeGetter, default: optional(anyValue), case_sensitive: flag },
    run(items, { attribute, default: fallback, case_sensitive }) {
      const read = (item: Value) => {
        const value = attribute(item);
        return fallback !== undefined && value instanceof Undefined ? fallback : value;
      };
      return groups(items, read, case_sensitive);
    },
  }),
};
