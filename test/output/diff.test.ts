import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { renderDiffs } from '../../src/plugin/render-diff.ts';

const DIFFLIB = `
import difflib, json, sys
lines = lambda text: text.splitlines(True)
print(json.dumps([''.join(difflib.unified_diff(lines(a), lines(b), 'before', 'after', n=n)) for a, b, n in json.load(sys.stdin)]))`;

const render = (before, after, context = 3) =>
  renderDiffs([{ before, after }], undefined, context)
    .map(({ text }) => text)
    .join('')
    .slice(0, -1);
const textOf = (numbers) => numbers.map((number) => `${number}\n`).join('');

test("pairs lines as Python's difflib does", () => {
  const short = fc.array(fc.nat(3), { maxLength: 25, size: 'max' });
  const long = fc.array(fc.oneof(fc.nat(2), fc.nat(150)), { minLength: 190, maxLength: 320, size: 'max' });
  const edited = fc
    .tuple(long, fc.array(fc.tuple(fc.nat(300), fc.nat(4), fc.array(fc.nat(5), { maxLength: 4 }))))
    .map(([old, edits]) => [old, edits.reduce((all, [at, cut, added]) => all.toSpliced(at, cut, ...added), old)]);
  const cases = fc
    .sample(fc.tuple(fc.oneof(fc.tuple(short, short), edited), fc.nat(3)), { seed: 1, numRuns: 400 })
    .map(([[old, current], context]) => [textOf(old), textOf(current), context]);
  const expected = JSON.parse(execFileSync('python3', ['-c', DIFFLIB], { input: JSON.stringify(cases) }));
  expect(cases.map((sides) => render(...sides))).toEqual(expected);
});

test('gives a true diff of texts that are too costly to pair in full', () => {
  const old = Array.from({ length: 30_000 }, (_, index) => index);
  const current = old.map((line) => (line % 2 ? line : -1 - line));
  const lines = render(textOf(old), textOf(current)).split('\n').slice(3, -1);
  const side = (other) => lines.filter((line) => line[0] !== other).map((line) => Number(line.slice(1)));
  expect(side('+')).toEqual(old);
  expect(side('-')).toEqual(current);
});
