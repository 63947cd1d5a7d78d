import { checkItems } from '../../diagnostics/template-limits.ts';
import { compare, dictKey, equals, isTruthy } from '../../values/compare.ts';
import { anyValue, expectInt, toList, valueError } from '../../values/expect.ts';
import { repr } from '../../values/repr.ts';
import { type Dict, isDict, type Keywords, type List, pairsOf, tuple, type Value } from '../../values/value.ts';
import { optional, restArguments, restKeywords } from '../model/parameters.ts';
import { Undefined } from '../model/undefined.ts';
import { methodsOn, methodTable, none } from './method.ts';

/** The methods that change their object. A template that names one works on its own copies of variables. */
export const CHANGING_METHODS: ReadonlySet<string> = new Set(
  'append clear extend insert pop popitem remove reverse setdefault sort update __setitem__'.split(' '),
);

/** As in Ansible, `extend` and `update` stop at an undefined item, and the call is then undefined. */
const defined = (value: Value) => (value instanceof Undefined ? value.fail() : value);

const onList = methodsOn<List>();
const onDict = methodsOn<Dict>();

function indexOf(list: List, value: Value, start = 0, stop = list.length): number {
  const first = start < 0 ? Math.max(0, list.length + start) : start;
  const index = list.slice(first, stop).findIndex((item) => equals(item, value));
  if (index < 0) throw valueError(`${repr(value)} is not in the list`);
  return first + index;
}

function extend(list: List, items: List): null {
  checkItems(list.length + items.length);
  for (const item of [...items]) list.push(defined(item));
  return null;
}

function popItem(list: List, index: number): Value {
  if (index < -list.length || index >= list.length) throw valueError('pop index out of range');
  return list.splice(index, 1)[0] ?? null;
}

const readingMethods = {
  count: onList({ value: anyValue }, (list, { value }) => list.filter((item) => equals(item, value)).length),
  index: onList({ value: anyValue, start: optional(expectInt), stop: optional(expectInt) }, (list, args) =>
    indexOf(list, args.value, args.start, args.stop),
  ),
};

export const TUPLE_METHODS = methodTable(readingMethods);

export const LIST_METHODS = methodTable({
  ...readingMethods,
  append: onList({ object: anyValue }, (list, { object }) => none(list.push(object))),
  clear: onList({}, (list) => none(list.splice(0))),
  copy: onList({}, (list) => [...list]),
  extend: onList({ iterable: toList }, (list, { iterable }) => extend(list, iterable)),
  insert: onList({ index: expectInt, object: anyValue }, (list, args) => none(list.splice(args.index, 0, args.object))),
  pop: onList({ index: optional(expectInt, -1) }, (list, { index }) => popItem(list, index)),
  remove: onList({ value: anyValue }, (list, { value }) => none(list.splice(indexOf(list, value), 1))),
  reverse: onList({}, (list) => none(list.reverse())),
  sort: onList({ reverse: optional(isTruthy, false) }, (list, { reverse }) =>
    none(list.sort((a, b) => (reverse ? compare(b, a) : compare(a, b)))),
  ),
});

/** Python's `dict.update(source, **keywords)`, where a source is a dict or a list of pairs. */
export function updateDict(dict: Dict, sources: List, keywords: Keywords): Dict {
  if (sources.length > 1) throw valueError(`expected at most 1 argument, got ${sources.length}`);
  const pairs = sources.flatMap((source): List[] => (isDict(source) ? [...source] : toList(source).map(toList)));
  for (const [key, value, extra] of [...pairs, ...keywords]) {
    if (key === undefined || value === undefined || extra !== undefined) throw valueError('a dict is made from pairs');
    dict.set(dictKey(dict, key), defined(value));
  }
  return dict;
}

function popKey(dict: Dict, key: Value, fallback: Value | undefined): Value {
  const stored = dictKey(dict, key);
  const value = dict.has(stored) ? dict.get(stored) : fallback;
  if (value === undefined) throw valueError(`the dict has no key ${repr(key)}`);
  dict.delete(stored);
  return value;
}

function popLast(dict: Dict): Value {
  const key = [...dict.keys()].at(-1);
  if (key === undefined) throw valueError('the dict is empty');
  return tuple([key, popKey(dict, key, undefined)]);
}

function getOr(dict: Dict, key: Value, fallback: Value): Value {
  const value = dict.get(dictKey(dict, key));
  return value === undefined ? fallback : value;
}

const keyAndDefault = { key: anyValue, default: optional(anyValue, null) };
const items = onDict({}, pairsOf);
const keys = onDict({}, (dict) => [...dict.keys()]);
const values = onDict({}, (dict) => [...dict.values()]);

export const DICT_METHODS = methodTable({
  items,
  keys,
  values,
  clear: onDict({}, (dict) => none(dict.clear())),
  copy: onDict({}, (dict) => new Map(dict)),
  fromkeys: onDict({ iterable: toList, value: optional(anyValue, null) }, (_, { iterable, value }) =>
    updateDict(new Map(), [iterable.map((key) => [key, value])], new Map()),
  ),
  get: onDict(keyAndDefault, (dict, args) => getOr(dict, args.key, args.default)),
  pop: onDict({ key: anyValue, rest: restArguments(anyValue) }, (dict, { key, rest }) => popKey(dict, key, rest[0])),
  popitem: onDict({}, popLast),
  setdefault: onDict(keyAndDefault, (dict, args) => {
    const value = getOr(dict, args.key, args.default);
    dict.set(dictKey(dict, args.key), value);
    return value;
  }),
  update: onDict({ sources: restArguments(anyValue), keywords: restKeywords }, (dict, { sources, keywords }) =>
    none(updateDict(dict, sources, keywords)),
  ),
});

/** What a dict had under Python 2 or before Ansible 2.19, which older roles still call. */
export const OLD_DICT_METHODS = methodTable({
  iteritems: items,
  iterkeys: keys,
  itervalues: values,
  __setitem__: onDict({ key: anyValue, value: anyValue }, (dict, { key, value }) =>
    none(dict.set(dictKey(dict, key), value)),
  ),
  has_key: onDict({ key: anyValue }, (dict, { key }) => dict.has(dictKey(dict, key))),
});
