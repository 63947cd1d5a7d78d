import fc from 'fast-check';
import { compileRegex, interruptibly } from 'fettle/plugin';
import { afterEach, expect, test, vi } from 'vitest';
import { checkpoint, Pause } from '../../src/pacing/pacer.ts';
import { inSlice } from '../../src/pacing/slices.ts';
import { remember, settle } from '../../src/template/runtime/settle.ts';
import { harmlessness } from '../../src/values/regex/cost.ts';
import { interpret } from '../../src/values/regex/interpret.ts';
import { parsePattern } from '../../src/values/regex/parse.ts';
import { execInThread } from '../../src/values/regex/thread.ts';
import { isTranslatable, translate } from '../../src/values/regex/translate.ts';

const { signal } = new AbortController();
const ODD = `${'a'.repeat(60)}!`;

afterEach(() => vi.restoreAllMocks());

function speedUpClock(times) {
  const [real, start] = [process.uptime, process.uptime()];
  vi.spyOn(process, 'uptime').mockImplementation(() => start + (real() - start) * times);
}

test.each([
  ['V8', '^(?:(a+)+$|(?P<all>a+)(!))', 25],
  ['the interpreter', '^(?:(a*)*$|(?P<all>a+)(!))', 19],
])('a slow match by %s gives its groups in the end', async (_, pattern, length) => {
  const run = 'a'.repeat(length);
  const match = await interruptibly(signal, () => compileRegex(pattern).search(`${run}!`));
  expect([match.start, match.groups(), match.group('all')]).toEqual([0, [undefined, run, '!'], run]);
});

test.each([
  ['where it can be waited for', (work) => interruptibly(signal, work), /after 30 seconds/],
  ['where it cannot', async (work) => work(), /after 2 seconds/],
])('a match that never ends fails with no timeout, %s', async (_, run, message) => {
  speedUpClock(200);
  await expect(run(() => compileRegex('^(a*)*$').test(ODD))).rejects.toThrow(message);
});

test.each(['(\\w+)\\s*=\\s*(\\d+)', '(?:\\d+\\s*,)?', '|\\w+\\s*=', '\\w*\\s*'])(
  'matches of %s that are found in batches are those found one by one',
  (pattern) => {
    const [regex, line] = [compileRegex(pattern), 'key = 12, other=3;\n'];
    const single = regex.sub('<\\g<0>>', `${line};`).replace(/(<>)?;(<>)?$/, '');
    expect(regex.sub('<\\g<0>>', `${line};`.repeat(1000)).split(single)).toHaveLength(1001);
  },
);

test('a thread is stopped when its time is up', async () => {
  const clock = () => expect.unreachable('time is up');
  await expect(execInThread({ regExp: /^(a+)+$/, text: ODD, from: 0 }, signal, clock)).rejects.toThrow('time is up');
});

test('work that gives way is begun again, and what it remembered is not done twice', async () => {
  let [attempts, effects] = [0, 0];
  const answer = await settle(() => {
    const first = remember('effect', null, () => ++effects);
    attempts++;
    while (attempts === 1) checkpoint();
    return first;
  });
  expect([answer, attempts, effects]).toEqual([1, 2, 1]);
});

test('an async lookup that gives way is called again', async () => {
  let calls = 0;
  const lookup = async () => (++calls === 1 ? Promise.reject(new Pause()) : 'answer');
  expect(await settle(() => remember('lookup', null, lookup))).toBe('answer');
});

test('a signal ends a slice while the event loop stands still', async () => {
  const heard = new Promise((resolve) => process.once('SIGWINCH', resolve));
  const request = { milliseconds: 60_000, signal, heedsSignals: true };
  const wasAlarmed = await inSlice(request, (slice) => {
    process.kill(process.pid, 'SIGWINCH');
    while (slice.timeLeft() > 0);
    return slice.wasAlarmed;
  });
  await heard;
  expect(wasAlarmed).toBe(true);
});

test.each([
  ['^#?\\s*PermitRootLogin\\s+.*$', 100, true],
  ['needle', 1_000_000, true],
  ['^(\\w+\\s?)+$', 30, false],
  ['(a|a)*b', 30, false],
  ['\\s+$', 100_000, false],
  ['.*a.*a.*a.*a.*b', 200, false],
  [`^${'a?'.repeat(40)}b`, 40, false],
])('%s over %i characters needs no watching: %s', (pattern, length, expected) => {
  expect(harmlessness(parsePattern(pattern, {}).root)(length)).toBe(expected);
});

test('the interpreter, stopped after every step, finds what V8 finds', () => {
  const { pattern } = fc.letrec((tie) => ({
    pattern: fc.array(tie('piece'), { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join('')),
    piece: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(...'a b 😀 . \\w ^ $ \\b a* .+? b? [ab]{1,2} (?<=a) (?<!😀) (?<=ab|b.)'.split(' ')),
      fc
        .tuple(fc.constantFrom('(', '(?:a|', '(?=', '(?!', '(?>'), tie('pattern'), fc.constantFrom(')', '))'))
        .map(([open, body, close]) => (close === ')' ? `${open}${body})` : `(?:${open}${body}))+`)),
    ),
  }));
  const texts = fc.string({ unit: fc.constantFrom('a', 'b', '😀', ' '), maxLength: 6 });
  const property = fc.property(pattern, texts, fc.constantFrom('search', 'match', 'full'), (source, text, mode) => {
    const parsed = parsePattern(source, {});
    fc.pre(isTranslatable(parsed.root));
    const [native, own] = [translate(parsed, mode, false), interpret(parsed, mode, false)];
    const search = own.start(text, 0);
    let found = search(1);
    while (found === undefined) found = search(1);
    const described = (match, { slots }) => match && [match.index, ...slots.map((slot) => match[slot])];
    const expected = native.find(text, 0, (regExp) => regExp.exec(text));
    expect(described(found, own)).toEqual(described(expected, native));
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});
