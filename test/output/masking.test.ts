import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { renderDiagnostic } from '../../src/diagnostics/render-diagnostic.ts';
import { EventBus } from '../../src/events/bus.ts';
import { Masker } from '../../src/events/masking/masker.ts';
import { replaceRanges } from '../../src/events/masking/ranges.ts';
import { StringSet } from '../../src/events/masking/string-set.ts';
import { Secrets } from '../../src/secrets/secrets.ts';
import { fromPlain, toPlain } from '../../src/values/plain.ts';

function secretsOf(...texts) {
  const secrets = new Secrets();
  secrets.add(texts);
  return secrets;
}

function listen(secrets, subscription = {}) {
  const bus = new EventBus({ secrets });
  const events = [];
  bus.subscribe((event) => events.push(event), subscription);
  return { bus, events };
}

const task = { id: '1', name: 'task', action: 'command', tags: [] };
const result = (fields, more = {}) => ({
  type: 'result',
  host: 'a',
  task,
  status: 'ok',
  result: fromPlain(fields),
  ...more,
});

describe('the masker', () => {
  test.each([
    ['keeps the rest of the line', ['hunter22'], 'login hunter22 ok', 'login ******** ok'],
    ['leaves the mark of a locked account alone', ['*************'], 'is *************', 'is *************'],
    ['leaves a short value alone', ['abc'], 'abc', 'abc'],
    ['masks a secret whose newline was dropped', ['hunter22\n'], 'hunter22', '********'],
    ['masks each line of a key', ['line-one\nline-two'], '+line-one\n+line-two', '+********\n+********'],
    ['masks JSON escapes', ['pa"ss\\wörd'], '{"p": "pa\\"ss\\\\w\\u00f6rd"}', '{"p": "********"}'],
    ['masks shell quoting', ["it's secret"], `echo 'it'"'"'s secret'`, "echo '********'"],
    ['masks URL encoding', ['p@ss word'], 'https://u:p%40ss%20word@h', 'https://u:********@h'],
    ['masks what the urlencode filter gives', ['p(a)ss/w d!'], 'p%28a%29ss/w%20d%21', '********'],
    ['masks a form field', ['p(a)ss/w d!'], 'pw=p%28a%29ss%2Fw+d%21', 'pw=********'],
    ["masks other languages' JSON", ['a/b<c>d'], 'a\\/b<c>d a/b\\u003cc\\u003ed', '******** ********'],
    ['masks XML', ['a&b<c>d'], '<pw>a&amp;b&lt;c&gt;d</pw>', '<pw>********</pw>'],
    ['masks base64', ['hunter22'], 'pw: aHVudGVyMjI=', 'pw: ********'],
    ['masks wrapped base64', ['correct-horse'], 'Y29ycmVj\ndC1ob3JzZQ==', '********\n********'],
    ['masks what is left when quotes are taken off', ['ab"cd"ef'], 'abcdef', '********'],
    ['masks a short password as a whole word', ['4711'], 'pin 4711, not 147110', 'pin ********, not 147110'],
    ['leaves a short password that is a plain word', ['root'], '/root', '/root'],
    ['masks the password of a URL by itself', ['pg://me:hunter22@db'], 'bad hunter22', 'bad ********'],
    ['masks the password of a file by itself', ['USER=me\nDB_PASS="hunter22"'], 'bad hunter22', 'bad ********'],
    ['shows nothing of overlapping secrets', ['abcdefgh', 'efghijkl'], '<abcdefghijkl>', '<********>'],
    ['takes the longer of two with one prefix', ['secret', 'secret-tail'], 'secret-tail secret!', '******** ********!'],
  ])('%s', (_, secrets, text, masked) => {
    expect(new Masker(secretsOf(...secrets)).text(text)).toBe(masked);
  });

  test.each(['', 'u:', 'me:', 'bob:'])('masks base64 of a secret after "%s"', (start) => {
    const masked = new Masker(secretsOf('correct-horse')).text(btoa(`${start}correct-horse and more`));
    expect(masked).toMatch(/^\w{0,6}\*{8}\w{12,13}=*$/);
  });

  test.each([
    ['a value', 'a=1\npw=old\nb=1\n', 'a=1\npw=hunter22\nb=2\n', 'a=1\npw=********(old)\nb=1\n'],
    ['a value in other quotes', "pw = 'old';", 'pw="hunter22";', "pw = '********(old)"],
    ['a whole file', 'old\nkey\n', 'hunter22\n', '********(old)\n********(old)\n'],
    ['nothing while the secret stays', 'hunter22\na=1', 'hunter22\na=2', '********\na=1'],
    ['a field', { pw: 'old', a: '1' }, { pw: 'hunter22', a: '2' }, { pw: '********(old)', a: '1' }],
  ])('on the old side of a diff, hides %s', (_, before, after, shown) => {
    const { bus, events } = listen(secretsOf('hunter22'));
    bus.emit(
      result({ diff: [{ before, after }] }, { diffs: [{ before: fromPlain(before), after: fromPlain(after) }] }),
    );
    expect(toPlain(events[0].diffs[0].before)).toEqual(shown);
    expect(toPlain(events[0].result).diff[0].before).toEqual(shown);
  });

  test('finds every occurrence of spellings that start alike, and nothing else', () => {
    const word = (minLength, maxLength) =>
      fc.string({ unit: fc.constantFrom('~', '~', '~', 'b'), minLength, maxLength, size: 'max' });
    const property = fc.property(fc.array(word(6, 30), { minLength: 1 }), word(0, 20), (secrets, filler) => {
      const text = secrets.map((secret, i) => secret.slice(i % 2) + filler).join('');
      const expected = [...text];
      for (const secret of secrets) {
        for (const at of expected.keys()) if (text.startsWith(secret, at)) expected.fill('*', at, at + secret.length);
      }
      const set = new StringSet();
      for (const secret of secrets) set.add(secret);
      expect(replaceRanges(text, set.find(text), ({ length }) => '*'.repeat(length))).toBe(expected.join(''));
    });
    fc.assert(property, { seed: 1 });
  });

  test('masks the lines of a large file, also when they are escaped or in base64', () => {
    const rows = Array.from({ length: 10_000 }, (_, i) => `row("Zoë ${i}", ${i * 7919}, "/${i * 104_729}");\n`);
    const file = Buffer.from(`${rows.join('')}short 1\n`);
    const secrets = new Secrets();
    secrets.addFile(file);
    const masker = new Masker(secrets);
    const row = rows[5000];
    const forms = [file.toString(), JSON.stringify(row).replace('ë', '\\u00eb'), encodeURIComponent(row), 'short 1'];
    for (const form of [...forms, file.toString('base64').replace(/.{76}/g, '$&\n')]) {
      expect(masker.text(form)).not.toMatch(/row|Zo|\d{3}|short|\w{8}/);
    }
    expect(masker.text('a row of Zoë, short 12')).toBe('a row of Zoë, short 12');
  });

  test('masks a large binary file in base64', () => {
    const [file, other] = [1, 2].map((seed) =>
      createHash('shake256', { outputLength: 2 << 20 })
        .update(`${seed}`)
        .digest(),
    );
    const secrets = new Secrets();
    secrets.addFile(file);
    const masker = new Masker(secrets);
    expect(masker.text(file.toString('base64'))).toMatch(/^\*{8}$/);
    expect(masker.find(other.toString('base64', 0, 100_000))).toEqual([]);
  });

  test('masks a passphrase wherever it is folded or split, in text, in a list and in live output', () => {
    const words = fc.array(fc.stringMatching(/^[x-z][x-z\d]{2,7}$/), { minLength: 2, maxLength: 6 });
    const gaps = fc.array(fc.constantFrom(' ', '\n  ', '\\\n  \\ ', '\n# ', '", "', '\\n'), { minLength: 6 });
    const property = fc.property(words, gaps, (phrase, between) => {
      const text = `a: ${phrase.map((word, i) => word + between[i]).join('')}\nb: c\n`;
      const { bus, events } = listen(secretsOf(phrase.join(' ')));
      for (const line of text.split(/(?<=\n)/))
        bus.emit({ type: 'output', task, host: 'a', stream: 'stdout', text: line });
      bus.emit(result({ stdout: text, stdout_lines: text.split('\n'), cmd: ['echo', ...phrase, 'done'] }));
      const shown = toPlain(events.pop().result);
      expect(shown.cmd).toEqual(['echo', ...phrase.map(() => '********'), 'done']);
      for (const output of [shown.stdout, shown.stdout_lines.join('\n'), events.map((event) => event.text).join('')]) {
        expect(output).toMatch(/^a: [^x-z\d]*\nb: c\n$/);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  test('learns secrets that are added after it was used', () => {
    const secrets = secretsOf('first-one');
    const masker = new Masker(secrets);
    expect(masker.text('first-one second-one')).toBe('******** second-one');
    secrets.add('second-one');
    expect(masker.text('first-one second-one')).toBe('******** ********');
  });
});

describe('the bus', () => {
  test('passes events on untouched while there are no secrets', () => {
    const { bus, events } = listen(new Secrets());
    const event = result({ stdout: 'x' });
    bus.emit(event);
    expect(events[0]).toBe(event);
  });

  test('drops a repeated warning, and replays early ones to a late listener', () => {
    const { bus, events } = listen(new Secrets());
    for (const summary of ['a', 'b', 'a']) {
      bus.emit({ type: 'diagnostic', diagnostic: { severity: 'warning', code: 'x', summary } });
    }
    const late = [];
    bus.subscribe((event) => late.push(event));
    expect(events.map(({ diagnostic }) => diagnostic.summary)).toEqual(['a', 'b']);
    expect(late).toEqual(events);
  });

  test('masks nested keys and values without changing what was registered', () => {
    const { bus, events } = listen(secretsOf('hunter22'));
    const event = result({ out: [{ hunter22: 'is hunter22' }] });
    bus.emit(event);
    expect(toPlain(events[0].result)).toEqual({ out: [{ '********': 'is ********' }] });
    expect(toPlain(event.result)).toEqual({ out: [{ hunter22: 'is hunter22' }] });
  });

  test('masks a source excerpt and keeps its position', () => {
    const { bus, events } = listen(secretsOf('hunter2222'));
    const span = { file: { path: 'f.yml', text: 'a: 1\nab: hunter2222 oops\n' }, start: 20, end: 24 };
    bus.emit({
      type: 'diagnostic',
      diagnostic: { severity: 'error', code: 'x', summary: 'bad', span, hint: 'drop it' },
    });
    expect(renderDiagnostic(events[0].diagnostic).split('\n')).toEqual([
      '[ERROR]: bad',
      'Origin: f.yml:2:16',
      '   2 | ab: ********** oops',
      '     |                ^^^^ drop it',
    ]);
  });

  test('reveals what debug was asked for, but not its loop item', () => {
    const { bus, events } = listen(secretsOf('hunter22'), { revealsDebug: true });
    const fields = { pw: 'hunter22', item: 'hunter22', ansible_loop_var: 'item' };
    bus.emit(
      result(fields, { type: 'item-result', label: 'hunter22', task: { ...task, action: 'debug', gives: 'message' } }),
    );
    expect(toPlain(events[0].result)).toEqual({ ...fields, item: '********' });
    expect(events[0].label).toBe('********');
  });

  test('masks live output however it is cut into pieces', () => {
    const lines = fc.array(fc.constantFrom('hunter22', 'hunt', 'x', '\n', '\r', 'y'.repeat(65_530)), { maxLength: 8 });
    const property = fc.property(lines, fc.array(fc.nat(), { maxLength: 6 }), (words, cuts) => {
      const { bus, events } = listen(secretsOf('hunter22'));
      const whole = words.join('');
      const nearSecrets = [...whole.matchAll(/hunter22/g)].map(({ index }, i) => index + ((cuts[i] ?? 3) % 8));
      const ends = [...nearSecrets, ...cuts.map((cut) => cut % (whole.length + 1)), whole.length].sort((a, b) => a - b);
      for (const [i, end] of ends.entries()) {
        bus.emit({ type: 'output', task, host: 'a', stream: 'stdout', text: whole.slice(ends[i - 1] ?? 0, end) });
      }
      bus.emit(result({}));
      expect(events.map(({ text = '' }) => text).join('')).toBe(whole.replaceAll('hunter22', '********'));
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
