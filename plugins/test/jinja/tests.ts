import {
  compare,
  contains,
  isDefined,
  isInt,
  isIterable,
  isLowerCase,
  isUpperCase,
  Markup,
  numeric,
  operate,
  PyObject,
  withoutMarkup,
} from 'fettle/internal';
import { anyValue, defineTest, equals, Float, isDict, str, type Value } from 'fettle/plugin';

const is = (what: string, run: (value: Value) => boolean) => defineTest({ doc: `Whether the value is ${what}.`, run });

function relation(what: string, holds: (value: Value, other: Value) => boolean) {
  return defineTest({
    doc: `Whether the value is ${what} another.`,
    parameters: { other: anyValue },
    run: (value, { other }) => holds(value, other),
  });
}

function pluginExists(kind: 'filter' | 'test') {
  return defineTest({
    doc: `Whether there is a ${kind} of this name.`,
    run: (name, _, context) => typeof name === 'string' && context.exists(kind, name),
  });
}

const leaves = (value: Value, divisor: Value, remainder: number) => equals(operate('%', value, divisor), remainder);

const eq = relation('equal to', equals);
const ne = relation('different from', (a, b) => !equals(a, b));
const gt = relation('greater than', (a, b) => compare(a, b, '>') > 0);
const ge = relation('at least as great as', (a, b) => compare(a, b, '>=') >= 0);
const lt = relation('less than', (a, b) => compare(a, b, '<') < 0);
const le = relation('at most as great as', (a, b) => compare(a, b, '<=') <= 0);

export default {
  defined: { ...is('defined', isDefined), acceptsUndefined: true },
  undefined: { ...is('undefined', (value) => !isDefined(value)), acceptsUndefined: true },
  none: is('none', (value) => value === null),
  boolean: is('true or false', (value) => typeof value === 'boolean'),
  true: is('true itself', (value) => value === true),
  false: is('false itself', (value) => value === false),
  integer: is('an integer', isInt),
  float: is('a float', (value) => value instanceof Float),
  number: is('a number or a boolean', (value) => numeric(value) !== undefined),
  string: is('text', (value) => typeof withoutMarkup(value) === 'string'),
  mapping: is('a dict', isDict),
  iterable: is('something to loop over', isIterable),
  sequence: is('text, a list or a dict', isIterable),
  callable: is('a macro, a function or a method', (value) => value instanceof PyObject && value.call !== undefined),
  escaped: is('marked as safe in HTML', (value) => value instanceof Markup),
  odd: is('odd', (value) => leaves(value, 2, 1)),
  even: is('even', (value) => leaves(value, 2, 0)),
  lower: is('in lower case', (value) => isLowerCase(str(value))),
  upper: is('in upper case', (value) => isUpperCase(str(value))),
  divisibleby: defineTest({
    doc: 'Whether the value is a multiple of a number.',
    parameters: { num: anyValue },
    run: (value, { num }) => leaves(value, num, 0),
  }),
  in: defineTest({
    doc: 'Whether the value is in a list, a dict or a text.',
    parameters: { seq: anyValue },
    run: (value, { seq }) => contains(seq, value),
  }),
  sameas: relation('the very same as', Object.is),
  filter: pluginExists('filter'),
  test: pluginExists('test'),
  ...{ eq, '==': eq, equalto: eq, ne, '!=': ne },
  ...{ gt, '>': gt, greaterthan: gt, ge, '>=': ge },
  ...{ lt, '<': lt, lessthan: lt, le, '<=': le },
};
