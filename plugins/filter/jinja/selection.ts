import { argumentError, attributeGetter, type Keywords, toList, Undefined } from 'fettle/internal';
import {
  anyValue,
  defineFilter,
  expectString,
  isTruthy,
  type List,
  restArguments,
  restKeywords,
  type Value,
} from 'fettle/plugin';

const parameters = { args: restArguments(anyValue), keywords: restKeywords };

/** As in Jinja2, anything false counts as an empty list, `none` included. */
const items = (value: Value): List => (isTruthy(value) ? toList(value) : []);

function attributeWithDefault(keywords: Keywords): (item: Value) => Value {
  const unknown = [...keywords.keys()].find((name) => name !== 'attribute' && name !== 'default');
  if (unknown) throw argumentError(`there is no argument '${unknown}'`);
  const [path = null, fallback = null] = [keywords.get('attribute'), keywords.get('default')];
  if (fallback === null) return attributeGetter(path);
  // In Jinja2 the default stands in at each step of a path.
  const steps = (typeof path === 'string' ? path.split('.') : [path]).map(attributeGetter);
  const orDefault = (value: Value) => (value instanceof Undefined ? fallback : value);
  return (item) => steps.reduce((value, step) => orDefault(step(value)), item);
}

function selection(doc: string, { keeps, byAttribute }: { keeps: boolean; byAttribute: boolean }) {
  return defineFilter({
    doc,
    input: items,
    parameters,
    run(list, { args, keywords }, context) {
      const [attribute, name, ...rest] = byAttribute ? args : [null, ...args];
      if (list.length === 0) return [];
      if (attribute === undefined) throw argumentError('the name of an attribute is missing');
      const read = attributeGetter(attribute);
      const passes =
        name === undefined ? isTruthy : (value: Value) => context.test(expectString(name), value, rest, keywords);
      return list.filter((item) => passes(read(item)) === keeps);
    },
  });
}

export default {
  map: defineFilter({
    doc: 'Applies a filter to each item, or takes an `attribute` of each.',
    input: items,
    parameters,
    run(list, { args: [name, ...args], keywords }, context) {
      if (list.length === 0) return [];
      if (name !== undefined) return list.map((item) => context.filter(expectString(name), item, args, keywords));
      if (!keywords.has('attribute')) throw argumentError('it needs the name of a filter, or `attribute=`');
      return list.map(attributeWithDefault(keywords));
    },
  }),
  select: selection('The items that pass a test.', { keeps: true, byAttribute: false }),
  reject: selection('The items that fail a test.', { keeps: false, byAttribute: false }),
  selectattr: selection('The items whose attribute passes a test.', { keeps: true, byAttribute: true }),
  rejectattr: selection('The items whose attribute fails a test.', { keeps: false, byAttribute: true }),
};
