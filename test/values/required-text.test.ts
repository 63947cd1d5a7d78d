import { expect, test } from 'vitest';
import { requiredText } from '../../src/values/regex/cost.ts';
import { parsePattern } from '../../src/values/regex/parse.ts';

test.each([
  [String.raw`^(#\s*)*port\s`, 'port'],
  ['abc?d', 'ab'],
  ['ab|cd', ''],
  ['(?i)port', ''],
  ['[^a][a-b][ab]', ''],
  ['(?<=long)(?!longer)x', 'x'],
])('every match of %s holds "%s"', (pattern, text) => {
  expect(requiredText(parsePattern(pattern, {}).root)).toBe(text);
});
