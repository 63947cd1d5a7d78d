import fc from 'fast-check';
import { quote, repr } from 'fettle/plugin';
import { describe, expect, test } from 'vitest';
import { COMMAND_OPTIONS, parseKeyValues } from '../../src/formats/key-value.ts';
import { parsePythonLiteral } from '../../src/formats/literal.ts';
import { shellSplit } from '../../src/formats/shlex.ts';
import { glob } from '../../src/machine/glob.ts';
import { fnmatch } from '../../src/values/fnmatch.ts';
import { scratch } from '../support/cli.ts';

describe('parseKeyValues', () => {
  test.each([
    ['unquotes values', 'a=1 b="x y" c=\'\'', { a: '1', b: 'x y', c: '' }, undefined],
    ['keeps a Jinja block whole', 'a={{ x | f("a b") }} b=2', { a: '{{ x | f("a b") }}', b: '2' }, undefined],
    ['decodes escapes but not back references', 'a="x\\ny\\1\\d"', { a: 'x\ny\\1\\d' }, undefined],
    ['splits at the first = only', 'a=b=c', { a: 'b=c' }, undefined],
    ['leaves other words as the rest', 'file.yml a=1 b\\=c', { a: '1' }, 'file.yml b=c'],
  ])('%s', (_, text, options, rest) => {
    expect(parseKeyValues(text)).toEqual({ options: new Map(Object.entries(options)), rest });
  });

  test.each([
    ['takes only its own options', 'make CC=gcc chdir=/src', { chdir: '/src' }, 'make CC=gcc'],
    ['keeps spacing and line ends', 'a  "b\\n"\n\nc\n', {}, 'a  "b\\n"\n\nc\n'],
    ['joins a continued line', 'a \\\nb', {}, 'a b'],
  ])('for a command %s', (_, text, options, rest) => {
    expect(parseKeyValues(text, { only: COMMAND_OPTIONS })).toEqual({
      options: new Map(Object.entries(options)),
      rest,
    });
  });

  test.each(["msg=it's", 'a={{ x'])('refuses %s', (text) =>
    expect(() => parseKeyValues(text)).toThrow('is not closed'),
  );
});

describe('shellSplit', () => {
  test.each([
    ['a "b c"d \'\' e\\ f', {}, ['a', 'b cd', '', 'e f']],
    ['"\\$x \\" \\\\" #y', {}, ['\\$x " \\', '#y']],
    ['a#b c\nd "#"', { comments: true }, ['a', 'd', '#']],
  ])('splits %j', (text, options, words) => expect(shellSplit(text, options)).toEqual(words));

  test('refuses an open quote', () => expect(() => shellSplit('a "b')).toThrow('No closing quotation'));

  test('undoes quoting', () => {
    const property = fc.property(fc.array(fc.string()), (words) => {
      expect(shellSplit(words.map(quote).join(' '))).toEqual(words);
    });
    fc.assert(property, { seed: 1 });
  });
});

test.each([
  ['.a/b', '*b', true],
  ['web1', 'web[!2-9]', true],
  [']', '[]]', true],
  ['[a', '[a', true],
  ['a', 'A', false],
  ['😀', '?', true],
  ['a'.repeat(200), `${'*a'.repeat(30)}b`, false],
])('fnmatch (%#)', (name, pattern, expected) => expect(fnmatch(name, pattern)).toBe(expected));

test.each([
  ['*.yml', ['a.yml']],
  ['.*.yml', ['.b.yml']],
  ['*/', ['sub/']],
  ['*/c.yml', ['sub/c.yml']],
  ['absent/*', []],
])('glob %s', (pattern, found) => {
  const folder = scratch({ 'a.yml': '', '.b.yml': '', 'sub/c.yml': '', 'sub/deep/d.yml': '' });
  expect(glob(`${folder}/${pattern}`)).toEqual(found.map((path) => `${folder}/${path}`));
});

describe('parsePythonLiteral', () => {
  test.each([
    ["{'a': [1, -2.0, None], 3: (True,)}", "{'a': [1, -2.0, None], 3: (True,)}"],
    ['1, 0x1F, 1_000, 1e3', '(1, 31, 1000, 1000.0)'],
    ['u"a\\n" r\'\\n\' # note', "'a\\n\\\\n'"],
    ['(None)', 'None'],
  ])('reads %s', (text, expected) => expect(repr(parsePythonLiteral(text))).toBe(expected));

  test.each(['', 'true', '0644', '1.2.3', 'a b', '[1', '1 + 1', '['.repeat(10_000)])(
    'leaves other text (%#)',
    (text) => {
      expect(parsePythonLiteral(text)).toBeUndefined();
    },
  );
});
