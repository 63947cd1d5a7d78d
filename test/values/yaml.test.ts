import fc from 'fast-check';
import { equals, FettleError, fromPlain, loadYaml, repr } from 'fettle/plugin';
import { describe, expect, test } from 'vitest';
import { describePlace } from '../../src/diagnostics/diagnostic.ts';
import { spanWithin } from '../../src/diagnostics/span-within.ts';
import { dumpYaml } from '../../src/formats/yaml/dump.ts';
import { loadYamlDocuments } from '../../src/formats/yaml/load.ts';
import { Template, Vaulted } from '../../src/values/deferred.ts';
import { positionsOf } from '../../src/values/positions.ts';

const load = (text, options = {}) => loadYaml({ path: 'f', text }, { trusted: true, ...options });
const textAt = ({ file, start, end }) => file.text.slice(start, end);

function failure(text, file = {}) {
  try {
    loadYaml({ path: 'f', text, ...file });
  } catch (error) {
    return { ...error.diagnostic, exitCode: error.exitCode, place: describePlace(error.diagnostic.span) };
  }
  throw new Error('it loaded');
}

describe('loading', () => {
  test.each([
    ['an empty file', '# nothing\n', 'None'],
    [
      'YAML 1.1 scalars',
      '[yes, Off, y, ~, 0644, 1:30, 1e3, 1.0e+3, 0x1F]',
      "[True, False, 'y', None, 420, 90, '1e3', 1000.0, 31]",
    ],
    ['a large integer exactly', 'a: 9007199254740993', "{'a': 9007199254740993}"],
    ['a date', '2024-03-09', 'datetime.date(2024, 3, 9)'],
    ['JSON by its own rules', '\ufeff{\r\n\t"a": 1e3, "b": "\\ud83d\\ude00"}', "{'a': 1000.0, 'b': '😀'}"],
    [
      'own keys over merged ones',
      'a: &a {x: 1, y: 1}\nb: {y: 2, <<: [{x: 3}, *a]}',
      "{'a': {'x': 1, 'y': 1}, 'b': {'x': 3, 'y': 2}}",
    ],
    ['a quoted scalar that continues at the margin', 'a:\n  b: "x\ny"', "{'a': {'b': 'x y'}}"],
    ['a flow list that continues at the margin', 'a:\n  b: [x\ny,\nz]', "{'a': {'b': ['x y', 'z']}}"],
    ['a comment that touches a quote or a header', 'a: "x"#c\nb: |#c\n  y\n', "{'a': 'x', 'b': 'y\\n'}"],
    ['a lone dash in a flow list', '[+, -]', "['+', '-']"],
    ['an alias as a key', '- &k a\n- *k: 1', "['a', {'a': 1}]"],
    ['a block header level with its key', 'a:\n|\n  x\n', "{'a': 'x\\n'}"],
    ['a block that the file ends without a line end', 'a: |\n  x', "{'a': 'x'}"],
    ['CRLF as LF', 'a: |\r\n  x\r\n  y\r\n', "{'a': 'x\\ny\\n'}"],
    ['a key named __proto__ as data', '__proto__: 1', "{'__proto__': 1}"],
    ['a quoted !unsafe number as text', '[!unsafe "0123", !unsafe 12]', "['0123', 12]"],
    ["YAML's own tags", '[!!binary aGk=, !!set {a}, !!omap [a: 1], !!str 1]', "[b'hi', ['a'], [('a', 1)], '1']"],
  ])('reads %s', (_, text, expected) => expect(repr(load(text))).toBe(expected));

  test('reads every document of a stream', () => {
    expect(repr(loadYamlDocuments({ path: 'f', text: 'a\n---\n---\n[1]' }))).toBe("['a', None, [1]]");
  });

  test.each([
    ['a trusted file', 'a: "{{ x }}"', true, Template],
    ['a trusted JSON file', '{"a": "{{ x }}"}', true, Template],
    ['an untrusted file', 'a: "{{ x }}"', false, String],
    ['!unsafe', '!unsafe\na: "{{ x }}"', true, String],
    ["JSON's form of !unsafe", '{"a": {"__ansible_unsafe": "{{ x }}"}}', true, String],
    ['!vault', 'a: !vault x', true, Vaulted],
    ["JSON's form of !vault", '{"a": {"__ansible_vault": "x"}}', true, Vaulted],
  ])('decides what is live in %s', (_, text, trusted, type) => {
    expect(load(text, { trusted }).get('a').constructor).toBe(type);
  });

  test('warns of a duplicate key, but not of one that overrides a merge', () => {
    const heard = [];
    const data = load('<<: {b: 0}\na: 1\nb: 1\na: 2\n', { report: (warning) => heard.push(warning) });
    expect(data.get('a')).toBe(2);
    expect(heard.map(({ code, span }) => [code, describePlace(span)])).toEqual([['duplicate-key', 'f:4:1']]);
  });
});

describe('positions', () => {
  test('cover keys, values and items, also through a merge', () => {
    const data = load('base: &b {size: 10}\nnode:\n  <<: *b\n  list: [one, "two"]\n');
    const node = data.get('node');
    expect(describePlace(positionsOf(node).span)).toBe('f:3:3');
    expect(describePlace(positionsOf(node).keySpan('list'))).toBe('f:4:3');
    expect(describePlace(positionsOf(node).valueSpan('size'))).toBe('f:1:17');
    expect(textAt(positionsOf(node.get('list')).valueSpan(1))).toBe('two');
    expect(positionsOf(node).keySpan('absent')).toBeUndefined();
  });

  test('are found in a large dict', () => {
    const data = load(Array.from({ length: 100 }, (_, n) => `k${n}: ${n}\n`).join(''));
    expect(describePlace(positionsOf(data).valueSpan('k70'))).toBe('f:71:6');
  });

  test.each([
    ['a folded block', 'a: >\n  {{ one }}\n  {{ two | bad }}\n', 'f:3:12'],
    ['an escaped string', 'a: "\\"{{ \\"b\\" |\n  bad }}"', 'f:2:3'],
  ])('reach inside %s', (_, text, place) => {
    const { span, source } = load(text).get('a');
    const inner = spanWithin(span, source, source.indexOf('bad'), source.indexOf('bad') + 3);
    expect([describePlace(inner), textAt(inner)]).toEqual([place, 'bad']);
  });
});

describe('errors', () => {
  test.each([
    ['a: {{ x }}', 'f:1:4', 'template is not quoted'],
    ['a: {{ x }}/b', 'f:1:11', 'template is not quoted'],
    ['a:\n\tb: 1', 'f:2:1', 'tab'],
    ['a: b: c', 'f:1:5', 'contains a colon'],
    ["when: 'a' in b", 'f:1:11', 'follows a closing quote'],
    ['a: 1\nb:2\nc: 3', 'f:2:1', 'not followed by a space'],
    ['a:\u00a0b\nc: 1', 'f:1:1', 'no-break space'],
    ['a: 1\n<<<<<<< HEAD\nb: 1', 'f:2:1', 'merge conflict'],
    ['a: 1\n: 2', 'f:2:1', 'no key'],
    ['a: &a [*a]', 'f:1:8', 'has no anchor'],
    ['---\na: 1\n---\nb: 2', 'f:3:1', 'more than one'],
    ['a: 2024-13-45', 'f:1:4', 'not a valid timestamp'],
    ['a: !vault x', 'f:1:11', 'not allowed here'],
    ['a: !!python/object x', 'f:1:20', 'cannot be used'],
  ])('%j is refused at %s', (text, place, summary) => {
    expect(failure(text)).toMatchObject({ place, exitCode: 4, summary: expect.stringContaining(summary) });
  });

  test.each(['a: *hunter2', 'a: !hunter2 x', 'a: !hunter2! x'])('do not quote the decrypted text %j', (text) => {
    const { summary, hint } = failure(text, { secret: true });
    expect(summary + hint).not.toContain('hunter2');
  });

  const chain = (count, link) =>
    `a0: &a0 {x: 1}\n${Array.from({ length: count }, (_, n) => `a${n + 1}: &a${n + 1} ${link(`*a${n}`)}\n`).join('')}`;

  test.each([
    ['an alias bomb', chain(30, (alias) => `[${alias}, ${alias}, ${alias}]`), 'yaml-too-large'],
    ['deep nesting', '['.repeat(100_000), 'yaml-too-deep'],
    ['deep nesting through aliases', chain(500, (alias) => `[${alias}]`), 'yaml-too-deep'],
  ])('stop %s', (_, text, code) => expect(failure(text).code).toBe(code));

  test('do not arise from merges that double, which add nothing', () => {
    expect(load(chain(60, (alias) => `{<<: [${alias}, ${alias}]}`)).get('a60').size).toBe(1);
  });

  test('are all that odd text can cause', () => {
    const pieces = fc.constantFrom(
      ...'a 1 : - ? [ ] { } , " \' # | > &x *x ! << --- \\'.split(' '),
      ' ',
      '\n',
      '\t',
      ': ',
    );
    const property = fc.property(fc.array(pieces, { maxLength: 12, size: 'max' }), (parts) => {
      try {
        return load(parts.join('')) !== undefined;
      } catch (error) {
        return error instanceof FettleError;
      }
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});

describe('writing', () => {
  const text = fc.string({
    unit: fc.constantFrom('word', ' ', '\n', ':', '#', '-', "'", '"', '1', 'é', '😀', '\t', 'no'),
    maxLength: 30,
  });
  const { data } = fc.letrec((tie) => ({
    data: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.double({ noNaN: true }).map((n) => n + 0),
      fc.boolean(),
      fc.array(tie('data')),
      fc.dictionary(text, tie('data')),
    ),
  }));
  const options = fc.record({
    flowStyle: fc.constantFrom(null, true, false),
    indent: fc.integer({ min: 2, max: 5 }),
    width: fc.constantFrom(12, 80),
  });

  test('gives text that loads to the same value', () => {
    const property = fc.property(data.map(fromPlain), options, (value, given) =>
      equals(load(dumpYaml(value, given), { json: false }), value),
    );
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test('keeps a vaulted value encrypted', () => {
    expect(dumpYaml(load('a: !vault |\n  cipher\n'))).toBe('a: !vault |\n  cipher\n');
  });
});
