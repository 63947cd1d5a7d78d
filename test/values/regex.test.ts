import fc from 'fast-check';
import { compileRegex, FettleError } from 'fettle/plugin';
import { expect, test } from 'vitest';
import { fnmatch } from '../../src/values/fnmatch.ts';
import { escapePattern } from '../../src/values/regex/index.ts';

test.each([
  ['$ matches before a last line end', 'a$', 'a\na\n', 'a\n<a>\n'],
  ['only LF ends a line', '(?m)^.*$', 'a\rb\u2028c', '<a\rb\u2028c>'],
  ['classes know other scripts', '\\b\\w+\\d\\b', 'café٣ x', '<café٣> x'],
  ['(?a) keeps them to ASCII', '(?a)\\w+', 'café', '<caf>é'],
  ['an opposite class works in brackets', '[^\\W_]+|[\\W\\d]', 'é_ ', '<é>_< >'],
  ['any punctuation may be escaped', '\\-\\#\\ \\"', '-# "', '<-# ">'],
  ['a brace that is no repeat is text', 'a{,2}{x}|{', 'aa{x}{', '<aa{x}><{>'],
  ['] may come first in brackets', '[]a]+', 'a]', '<a]>'],
  ['verbose mode drops spaces and comments', '(?x) a [ ] b # note', 'a b', '<a b>'],
  ['flags may cover a part', '(?i:a)b', 'Ab AB', '<Ab> AB'],
  ['a late flag covers the whole, as in old Pythons', 'a(?i)b', 'AB', '<AB>'],
  ['named groups can be referred to', '(?P<q>["\']).*?(?P=q)', '"a\'b"', '<"a\'b">'],
  ['a possessive repeat gives nothing back', 'a*+a|(b)\\1', 'aabb', 'aa<bb>'],
  ['a longer match may follow an empty one', '|a', 'a', '<><a><>'],
  ['a conditional group follows another', '(<)?a(?(1)>|!)', '<a> a! a>', '<<a>> <a!> a>'],
  ['a reference to a group that took no part fails', '(x)?a\\1', 'a xax', 'a <xax>'],
  ['an empty turn ends a repeat', '(|a)+', 'ab', '<><a><>b<>'],
  ['no match splits a character', '(?a)\\B', 'a😀a', 'a😀a'],
])('%s', (_, pattern, text, expected) => expect(compileRegex(pattern).sub('<\\g<0>>', text)).toBe(expected));

test('a replacement knows groups and escapes, and $ is ordinary', () => {
  expect(compileRegex('(?P<n>a)(x)?').sub('\\g<n>\\2\\g<1>0\\n\\.$1', 'a')).toBe('aa0\n\\.$1');
});

test('a group keeps empty text, and its text from an earlier turn', () => {
  expect(compileRegex('(x*)?(?:(a)|b)+(y*)*').search('ab').groups()).toEqual(['', 'a', '']);
});

test('a pattern or a text that is too much for V8 still matches', () => {
  expect(compileRegex('(a)?'.repeat(35_000)).search('aa').text).toBe('aa');
  expect(compileRegex('(?s)^(.*)$').search('€'.repeat(9_000_000)).end).toBe(9_000_000);
});

test('a wildcard pattern may be as long as a path, and no longer', () => {
  expect(fnmatch('a'.repeat(2048), '*a'.repeat(2048))).toBe(true);
  expect(() => fnmatch('a', 'a'.repeat(100_000))).toThrow(FettleError);
});

test('findall, split and counts follow Python', () => {
  const regex = compileRegex('(,)|(;)');
  expect(regex.findall('a,b')).toEqual([[',', '']]);
  expect(regex.split('a,b;c', 1)).toEqual(['a', ',', undefined, 'b;c']);
  expect(regex.subn('', ',,,', 2)).toEqual({ text: ',', count: 2 });
  expect([regex.match('a,'), regex.fullmatch(',a'), regex.search('a,').start]).toEqual([undefined, undefined, 1]);
});

test.each([
  ['(a', '', 'missing )'],
  ['*a', '', 'nothing to repeat'],
  ['[z-a]', '', 'bad character range'],
  ['\\p{L}', '', 'bad escape \\p'],
  ['(?<n>a)', '', 'unknown extension'],
  ['(a)?(?(2)b|c)', '', 'invalid group reference'],
  ['a{99999999999999999999999}', '', 'the repetition number is too large'],
  ['a', '\\1', 'invalid group reference'],
  ['a', 'C:\\dir', 'bad escape \\d'],
])('%s with the replacement %j is refused', (pattern, replacement, message) => {
  expect(() => compileRegex(pattern).sub(replacement, '')).toThrow(message);
});

test('escaped text matches itself', () => {
  const property = fc.property(fc.string({ unit: 'grapheme' }), fc.boolean(), (text, verbose) =>
    Boolean(compileRegex(escapePattern(text), { verbose }).fullmatch(text)),
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('any pattern either runs or is refused clearly', () => {
  const pieces = fc.constantFrom(...'a ( ) (? (?: (?P<n> (?<= [ ] ^ - \\ \\1 \\W * ? + { 2 , } | i'.split(' '));
  const property = fc.property(fc.array(pieces, { maxLength: 8, size: 'max' }), (parts) => {
    try {
      return Array.isArray(compileRegex(parts.join('')).findall('a2-'));
    } catch (error) {
      return error instanceof FettleError;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
