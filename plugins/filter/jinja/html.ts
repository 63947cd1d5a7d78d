import {
  checkJsonSize,
  compare,
  definedEntries,
  isDefined,
  isIterable,
  Markup,
  toList,
  withoutMarkup,
} from 'fettle/internal';
import {
  defineFilter,
  dumpJson,
  expectInt,
  isDict,
  isList,
  isTruthy,
  optional,
  str,
  textToBytes,
  type Value,
  valueError,
} from 'fettle/plugin';

function percentEncode(value: Value, inQuery: boolean): string {
  const bytes = value instanceof Uint8Array ? Buffer.from(value) : textToBytes(str(value));
  return bytes.toString('latin1').replace(inQuery ? /[^\w.~-]/g : /[^\w.~/-]/g, (byte) => {
    return inQuery && byte === ' ' ? '+' : `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
  });
}

function queryString(value: Value): string {
  const pairs = isDict(value) ? [...value] : toList(value).map(toList);
  if (pairs.some((pair) => pair.length !== 2)) throw valueError('a query is made from a dict or from pairs');
  return pairs.map((pair) => pair.map((part) => percentEncode(part, true)).join('=')).join('&');
}

function attribute([key, value]: [Value, Value]): string {
  if (/[\t-\r />=]/.test(str(key))) throw valueError(`'${str(key)}' cannot be the name of an attribute`);
  return `${Markup.escape(key).text}="${Markup.escape(value).text}"`;
}

/** By the keys' own order, so 80 comes before 443, where `to_json` would sort them as text. */
function withSortedKeys(value: Value): Value {
  if (isList(value)) return value.map(withSortedKeys);
  if (!isDict(value)) return value;
  return new Map([...value].sort(([a], [b]) => compare(a, b)).map(([key, item]) => [key, withSortedKeys(item)]));
}

const escapeFilter = defineFilter({
  doc: 'The text with `&`, `<`, `>` and quotes escaped for HTML.',
  run: Markup.escape,
});

export default {
  escape: escapeFilter,
  e: escapeFilter,
  forceescape: defineFilter({ doc: 'As `escape`, even if it is escaped already.', input: str, run: Markup.escape }),
  safe: defineFilter({ doc: 'Marks text as needing no escaping.', input: str, run: (text) => new Markup(text) }),
  tojson: defineFilter({
    doc: 'JSON with sorted keys that is safe inside HTML.',
    parameters: { indent: optional((indent) => (typeof indent === 'string' ? indent : expectInt(indent))) },
    run(value, { indent }) {
      const json = dumpJson(withSortedKeys(checkJsonSize(value)), { indent, ensureAscii: true });
      return new Markup(json.replace(/[<>&']/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`));
    },
  }),
  urlencode: defineFilter({
    doc: 'Text quoted for a URL, or a dict as a query string.',
    input: withoutMarkup,
    run: (value) =>
      typeof value === 'string' || !isIterable(value) ? percentEncode(value, false) : queryString(value),
  }),
  xmlattr: defineFilter({
    doc: 'A dict as the attributes of an XML element.',
    input: definedEntries,
    parameters: { autospace: optional(isTruthy, true) },
    run(dict, { autospace }) {
      const attributes = [...dict].filter(([, value]) => value !== null && isDefined(value)).map(attribute);
      return (autospace && attributes.length > 0 ? ' ' : '') + attributes.join(' ');
    },
  }),
};
