import {
  applySign,
  checkSize,
  compare,
  contains,
  didYouMean,
  isInt,
  operate,
  parseFloatText,
  parseInteger,
  reverseText,
  sumOf,
  toList,
  truncateToInt,
  typeName,
} from 'fettle/internal';
import {
  dumpJson,
  expectDict,
  expectList,
  expectNumber,
  expectString,
  Float,
  isDict,
  isList,
  type List,
  type Value,
  valueError,
} from 'fettle/plugin';

type Expression = (item: Value) => Value;
type Argument = Value | Expression;

export function jsonType(value: Value): string {
  if (isInt(value) || value instanceof Float) return 'number';
  if (value === null) return 'null';
  if (typeof value !== 'object') return typeof value;
  return isList(value) ? 'array' : isDict(value) ? 'object' : typeName(value);
}

/** Gives an argument's value once it is known to have one of the types. */
function of(...types: string[]): (argument: Argument) => Value {
  return (argument) => {
    if (typeof argument === 'function') throw valueError('expected a value, got an &expression');
    if (types.length === 0 || types.includes(jsonType(argument))) return argument;
    throw valueError(`expected ${types.join(' or ')}, got ${jsonType(argument)}`);
  };
}

const anything = of();
const number = of('number');
const text = (argument: Argument) => expectString(anything(argument));
const array = (argument: Argument) => expectList(anything(argument));
const object = (argument: Argument) => expectDict(anything(argument));

function expression(argument: Argument): Expression {
  if (typeof argument === 'function') return argument;
  throw valueError(`expected an &expression, got ${jsonType(argument)}`);
}

/** The keys must be all numbers or all strings. */
function sorted(items: List, keyOf: Argument = anything, direction = 1): List {
  const keyed = items.map((item) => ({ item, key: of('number', 'string')(expression(keyOf)(item)) }));
  return keyed.sort((a, b) => direction * compare(a.key, b.key)).map(({ item }) => item);
}

const sum = (items: List) => sumOf(items.map(number));
const rounded = (round: (value: number) => number) => (value: Argument) =>
  value instanceof Float ? truncateToInt(round(value.value)) : number(value);

function toNumber(value: Value): Value {
  if (typeof value !== 'string') return jsonType(value) === 'number' ? value : null;
  const float = parseFloatText(value);
  return parseInteger(value) ?? (float === undefined ? null : new Float(float));
}

/** A function that declares no parameters takes one or more arguments. */
const FUNCTIONS = new Map<string, (...args: Argument[]) => Value>([
  ['abs', (value) => (expectNumber(number(value)) < 0 ? applySign('-', number(value)) : number(value))],
  ['avg', (items) => (array(items).length === 0 ? null : operate('/', sum(array(items)), array(items).length))],
  ['ceil', rounded(Math.ceil)],
  ['contains', (subject, item) => contains(of('array', 'string')(subject), anything(item))],
  ['ends_with', (subject, end) => text(subject).endsWith(text(end))],
  ['floor', rounded(Math.floor)],
  ['join', (glue, items) => array(items).map(text).join(text(glue))],
  ['keys', (dict) => [...object(dict).keys()]],
  ['length', (value) => toList(of('string', 'array', 'object')(value)).length],
  ['map', (each, items) => array(items).map(expression(each))],
  ['max', (items) => sorted(array(items), anything, -1)[0] ?? null],
  ['max_by', (items, key) => sorted(array(items), key, -1)[0] ?? null],
  ['merge', (...dicts) => new Map(dicts.flatMap((dict) => [...object(dict)]))],
  ['min', (items) => sorted(array(items))[0] ?? null],
  ['min_by', (items, key) => sorted(array(items), key)[0] ?? null],
  ['not_null', (...values) => values.map(anything).find((value) => value !== null) ?? null],
  ['reverse', (value) => (typeof value === 'string' ? reverseText(value) : array(value).toReversed())],
  ['sort', (items) => sorted(array(items))],
  ['sort_by', (items, key) => sorted(array(items), key)],
  ['starts_with', (subject, start) => text(subject).startsWith(text(start))],
  ['sum', (items) => sum(array(items))],
  ['to_array', (value) => (isList(value) ? value : [anything(value)])],
  ['to_number', (value) => toNumber(anything(value))],
  [
    'to_string',
    (value) => (typeof value === 'string' ? value : dumpJson(checkSize(anything(value)), { separators: [',', ':'] })),
  ],
  ['type', (value) => jsonType(anything(value))],
  ['values', (dict) => [...object(dict).values()]],
]);

export function callFunction(name: string, args: readonly Argument[]): Value {
  const run = FUNCTIONS.get(name);
  if (!run) throw valueError(`JMESPath has no function ${name}()`, didYouMean(name, FUNCTIONS.keys()));
  if (run.length === 0 ? args.length === 0 : args.length !== run.length) {
    throw valueError(`${name}() takes ${run.length || 'one or more'} argument(s), but got ${args.length}`);
  }
  return run(...args);
}
