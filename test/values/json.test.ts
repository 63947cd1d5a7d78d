import fc from 'fast-check';
import { dumpJson, Float, fromPlain, parseJson, repr } from 'fettle/plugin';
import { expect, test } from 'vitest';

test.each([
  ['keeps floats apart from integers', '[1, 1.0, 1e3, -0]', '[1, 1.0, 1000.0, 0]'],
  ['keeps large integers exact', '12345678901234567890', '12345678901234567890'],
  ['keeps the order of numeric keys', '{"9": 1, "2": 2}', "{'9': 1, '2': 2}"],
  ["allows Python's constants", '[NaN, -Infinity]', '[nan, -inf]'],
])('parseJson %s', (_, text, expected) => expect(repr(parseJson(text))).toBe(expected));

test.each([
  ['{"a": 1,\n}', 'line 2, column 1: expected a key'],
  ['"a\tb"', 'control character'],
  ['[1] x', 'extra data'],
  ['['.repeat(10_000), 'nested more than'],
])('parseJson refuses bad text (%#)', (text, message) => expect(() => parseJson(text)).toThrow(message));

test.each([
  [
    'sorts keys as text',
    new Map([
      [80, 1],
      [443, 2],
    ]),
    { sortKeys: true },
    '{"443": 2, "80": 1}',
  ],
  ['escapes outside ASCII', 'é😀\x7f', {}, '"\\u00e9\\ud83d\\ude00\\u007f"'],
  ['lets bytes that are not UTF-8 through', '\udcff\\udcff', { ensureAscii: false }, '"\udcff\\\\udcff"'],
  ['writes whole floats with a dot', [new Float(2), []], { indent: 1 }, '[\n 2.0,\n []\n]'],
])('dumpJson %s', (_, value, options, expected) => expect(dumpJson(value, options)).toBe(expected));

test("JSON agrees with JavaScript's on what both can hold", () => {
  const property = fc.property(fc.json({ stringUnit: 'binary' }), (text) => {
    const plain = JSON.parse(text);
    expect(JSON.parse(dumpJson(parseJson(text)))).toEqual(plain);
    expect(JSON.parse(dumpJson(fromPlain(plain), { indent: 2 }))).toEqual(plain);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
