import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { describePlace } from '../../src/diagnostics/diagnostic.ts';
import { checkSyntax } from '../../src/template/inspect.ts';
import { Expression, Template } from '../../src/values/deferred.ts';
import { failureOf, setUp } from './support.ts';

const place = (span) => basename(describePlace(span));

const mistakes = [
  ['a mistyped variable', '{{ prot }}', 'undefined-variable', 4, 'did you mean "port"?'],
  ['a mistyped key', '{{ db.hots }}', 'undefined-variable', 7, 'did you mean "host"?'],
  ['a mistyped filter', '{{ port | defualt }}', 'unknown-filter', 11, 'did you mean "default"?'],
  ['a mistyped test', '{{ port is defnied }}', 'unknown-test', 12, 'did you mean "defined"?'],
  ['a mistyped lookup', "{{ lookup('fiel') }}", 'unknown-lookup', 4, 'did you mean "file"?'],
  ['a mistyped argument', "{{ 'a' | indent(widht=2) }}", 'invalid-arguments', 10, 'did you mean "width"?'],
  ['a mistyped tag', '{% fro a in b %}', 'template-syntax', 4, 'did you mean "for"?'],
  ['text added to a number', "a {{ port + '1' }}", 'invalid-value', 6, expect.stringContaining('| int')],
  ['a key named like a method', '{{ db.items }}', 'invalid-value', 1, expect.stringContaining("['items']")],
  ['braces inside braces', '{{ 1 + {{ port }} }}', 'template-syntax', 11, expect.stringContaining('without {{ }}')],
  ['a block that is not closed', 'a{% if port %}b', 'template-syntax', 5, undefined],
  ['the wrong end tag', '{% for a in db %}{% endif %}', 'template-syntax', 21, expect.stringContaining('endfor')],
  ["a shell's ${#list}", 'echo {{ port }} ${#list}', 'template-syntax', 18, expect.stringContaining('raw')],
  ['a character by its name', '{% set a = "\\N{BULLET}" %}', 'template-syntax', 12, expect.stringContaining('\\u')],
  ['a loop over a number', '{% for a in port %}{% endfor %}', 'invalid-value', 13, undefined],
];

test.each(mistakes)('%s is pointed at', async (_, source, code, column, hint) => {
  const { render } = await setUp('port: 80\ndb: {host: a}');
  const failure = await failureOf(render(source));
  expect([failure.code, failure.span.start + 1, failure.hint]).toEqual([code, column, hint]);
});

test('an error deep in variables and includes shows the way there', async () => {
  const files = { 'main.j2': 'one\r\n{% include "part.j2" %}', 'part.j2': '\n\n  {{ url }}' };
  const { templar, project, folder } = await setUp('url: >-\n  http://\n  {{ host }}/\nhost: "a{{ 1 // 0 }}"', {
    files,
  });
  const file = project.files.readSource(`${folder}/main.j2`);
  const failure = await failureOf((async () => templar.renderFile(file, { searchPath: [folder] }))());
  const trail = [failure, ...failure.related].map(({ span }) => place(span));
  expect(trail).toEqual(['vars.yml:4:12', 'vars.yml:3:6', 'part.j2:3:6', 'main.j2:2:12']);
});

const doubling = Array.from({ length: 40 }, (_, n) => `v${n + 1}: ["{{ v${n} }}", "{{ v${n} }}"]`).join('\n');

/** Two equal values, `n.a` and `n.b`, each of 2 ** 60 texts. */
const doubled = (use, form = '[X, X]') =>
  `{% set n = namespace(a='a' * 3200, b='a' * 3200) %}{% for _ in range(60) %}{% set n.a = ${form.replaceAll('X', 'n.a')} %}` +
  `{% set n.b = ${form.replaceAll('X', 'n.b')} %}{% endfor %}{{ ${use} }}`;

const runaways = [
  ['a doubled list in a comparison', doubled('n.a == n.b'), 'template-limit'],
  ['a doubled list as JSON', doubled('n.a | to_json'), 'template-limit'],
  ['a doubled dict as YAML', doubled('n.a | to_yaml', '{1: X, 2: X}'), 'template-limit'],
  ['a doubled list in a set', doubled('[n.a] | unique'), 'template-limit'],
  ['a doubled list as a result', doubled('n.a'), 'template-limit'],
  ['a long list many times over as JSON', '{{ ([[1] * 1000] * 900000) | to_json }}', 'template-limit'],
  ['variables in a cycle', '{{ ping }}', 'variable-cycle'],
  ['a dict that holds itself', '{{ nest }}', 'template-limit'],
  ['a list appended to itself', '{% set l = [] %}{{ l.append(l) }}{{ l | string }}', 'template-limit'],
  ['an endless macro', '{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}', 'template-limit'],
  ['an endless recursive loop', '{% for a in [1] recursive %}{{ loop([1]) }}{% endfor %}', 'template-limit'],
  ['a loop that feeds itself', '{% set l = [1] %}{% for a in l %}{{ l.append(a) }}{% endfor %}', 'template-limit'],
  ['nested loops', '{% for a in range(99999) %}{% for b in range(99999) %}x{% endfor %}{% endfor %}', 'template-limit'],
  ['variables that double', '{{ v40 }}', 'template-limit'],
  ['a huge range', '{{ range(10 ** 12) | list }}', 'template-limit'],
  ['a huge sequence', "{{ q('sequence', 'end=999999999999') }}", 'template-limit'],
  ['huge text', "{{ 'a' * 10 ** 12 }}", 'template-limit'],
  ['huge padding', "{{ '%999999999999d' % 1 }}", 'template-limit'],
  ['huge output', "{% set a = 'a' * 10 ** 6 %}{% for n in range(9999) %}{{ a }}{% endfor %}", 'template-limit'],
  ['a huge list', '{{ [1] * 10 ** 12 }}', 'template-limit'],
  ['a huge power', '{{ 9 ** (9 ** 12) }}', 'template-limit'],
  ['deep brackets', `{{ ${'('.repeat(20_000)} }}`, 'template-limit'],
];

test('data that shares a part many times, as hostvars and subelements do, is not refused', async () => {
  const { templar } = await setUp('{}', {
    data: { found: [new Map([['files', Array(1000).fill('a'.repeat(400))]])] },
  });
  const pairs = new Template("{{ found | subelements('files') }}");
  expect(await templar.settle(() => templar.render(pairs))).toHaveLength(1000);
});

test.each(runaways)('%s is refused, and the next template is unharmed', async (_, source, code) => {
  const { render } = await setUp(`ping: "{{ pong }}"\npong: "{{ ping }}"\nnest: {a: "{{ nest }}"}\nv0: 1\n${doubling}`);
  expect((await failureOf(render(source))).code).toBe(code);
  expect(await render('{{ v1 }}')).toBe('[1, 1]');
});

test.each([
  [
    new Template("{% if a is odd %}{{ lookup('env', b | ns.coll.f) }}{% endif %}"),
    ['test odd', 'lookup env', 'filter ns.coll.f'],
  ],
  [new Expression('a | bool'), ['filter bool']],
  [new Expression("'{{ a | upper }}' == b"), ['filter upper']],
  [
    { path: 'a.j2', text: "#jinja2:variable_start_string:'[[',variable_end_string:']]'\n[[ a | e ]] {{ | }}" },
    ['filter e'],
  ],
])('checkSyntax lists the plugins of %o', (source, expected) => {
  expect(checkSyntax(source).map(({ kind, name }) => `${kind} ${name}`)).toEqual(expected);
});
