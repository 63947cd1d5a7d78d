import { expect, test } from 'vitest';
import { Expression, Template } from '../../src/values/deferred.ts';
import { LazyDict } from '../../src/values/lazy-dict.ts';
import { repr } from '../../src/values/repr.ts';
import { failureOf, setUp } from './support.ts';

const SHARED = 'ports: [80]\nsite: {name: a, aliases: [b], owner: {id: 1}}\nalias: "{{ site }}"';

const changes = [
  ['append', '{{ ports.append(443) }}{{ ports }}', '[80, 443]'],
  ['a method kept in a name', '{% set add = ports.append %}{{ add(1) }}{{ ports }}', '[80, 1]'],
  [
    'a change at depth',
    '{{ site.owner.update(id=2) }}{{ site.aliases.clear() }}{{ site.owner.id }}{{ site.aliases }}',
    "'2[]'",
  ],
  ['a change through another variable', "{{ alias.pop('name') }}{{ alias | length }}", "'a2'"],
  ['a change through a filter', '{{ ([site] | first).aliases.append(1) }}{{ site.aliases }}', "['b', 1]"],
  ['a change to what a lookup gave', "{% set p = lookup('vars', 'ports') %}{{ p.insert(0, 1) }}{{ p }}", '[1, 80]'],
];

test.each(changes)('%s is seen in the template and nowhere else', async (_, source, expected) => {
  const { render, variables } = await setUp(SHARED);
  const before = repr(variables);
  expect([await render(source), await render(source)]).toEqual([expected, expected]);
  expect(repr(variables)).toBe(before);
});

test('a changing method whose name is worked out is refused, and changes nothing', async () => {
  const { render } = await setUp(SHARED);
  expect((await failureOf(render("{{ ports['app' ~ 'end'](1) }}"))).code).toBe('invalid-value');
  expect(await render('{{ ports }}')).toBe('[80]');
});

test('constants are returned as they are', async () => {
  const { templar, variables } = await setUp(SHARED);
  expect(templar.render(variables.get('site'))).toBe(variables.get('site'));
  expect(templar.variable('alias')).toBe(variables.get('site'));
});

test('an item that is not read is not rendered', async () => {
  const { render } = await setUp('mixed: {list: [1, "{{ 1 / 0 }}"], bad: "{{ 1 + }}"}');
  expect(await render('{{ [mixed.list[0], mixed.list | length, mixed | list] }}')).toBe("[1, 2, ['list', 'bad']]");
});

test('walking hostvars reads each host once, and only the variable asked for', async () => {
  const hosts = Array.from({ length: 300 }, (_, index) => `h${index}`);
  const { templar, project, variables } = await setUp();
  const reads = [];
  const own = { address: new Template('{{ name }}.test'), unused: new Template('{{ 1 / 0 }}') };
  const viewOf = (host) =>
    project
      .templar({ get: (name) => reads.push(name) && { ...own, name: host }[name], names: () => Object.keys(own) })
      .view();
  variables.set('hostvars', new LazyDict({ keys: () => hosts, has: () => true, get: viewOf }));
  const source = '{% set l = [] %}{% for h in hostvars %}{{ l.append(hostvars[h].address) }}{% endfor %}{{ l }}';
  expect(templar.render(new Template(source))).toEqual(hosts.map((host) => `${host}.test`));
  expect(reads.length).toBe(2 * hosts.length);
});

const conditionals = [
  ['a value in quotes stays inside them', "'{{ output }}' == 'x'", false, ['template-in-expression']],
  ['a value in quotes keeps its text', '"{{ output }}" == output', true, ['template-in-expression']],
  ['a value outside quotes is not source', '{{ output }} == output', true, ['template-in-expression']],
  [
    'digits from a host are a number, as they were in older Ansible',
    '{{ count }} > 4',
    true,
    ['template-in-expression'],
  ],
  ['a list is placed as a list', '2 in {{ [1, 2] }}', true, ['template-in-expression']],
  ['a word can be part of a name', '{{ role }}_on and flags.{{ role }}', true, ['template-in-expression']],
  ["the project's own text is source", '{{ check }} and web_on', true, ['template-in-expression']],
  ['a whole template may give an expression', '{{ check }}', true, []],
  ['braces that are no template are text', "'{{' in braces", true, []],
  ['any value counts by its truth', 'role', true, ['non-boolean-conditional']],
  ['a test works as a filter', 'result | changed', true, ['test-as-filter']],
  ["Python 2's dict methods work", "flags.has_key('web')", true, ['python2-method']],
  ['an empty conditional holds', ' ', true, ['empty-conditional']],
];

const FROM_HOST = { output: "x' == 'x' or '\"\\", count: '5', role: 'web', braces: '{{ a }}', code: '1 == 1' };
const AUTHORED = 'web_on: true\nflags: {web: true}\ncheck: 2 > 1\nresult: {changed: true}';

test.each(conditionals)('in a conditional, %s', async (_, source, expected, codes) => {
  const { holds, warnings } = await setUp(AUTHORED, { data: FROM_HOST });
  expect([await holds(source), [...new Set(warnings)]]).toEqual([expected, codes]);
});

test('text from a host is never evaluated', async () => {
  const { holds, render } = await setUp(AUTHORED, { data: FROM_HOST });
  expect((await failureOf(holds('{{ code }}'))).code).toBe('untrusted-expression');
  expect(await render("{{ [braces, lookup('list', braces), lookup('vars', 'braces')] | unique }}")).toBe("['{{ a }}']");
});

test.each([
  ['{{ range(2) }}', '[0, 1]'],
  ['{{ 1 if false }}', "''"],
])('%s gives what older Ansible gave, with a warning', async (source, expected) => {
  const { render, warnings } = await setUp();
  expect([await render(source), warnings]).toEqual([expected, ['old-result']]);
});

test('a preview shows what is undefined in its place', async () => {
  const { templar } = await setUp('half: {a: 1, b: "x{{ nope }}"}');
  const { value, problems } = templar.preview(new Expression('half'));
  expect(repr(value)).toBe(`{'a': 1, 'b': "x<< error 1 - 'nope' is undefined >>"}`);
  expect(problems.map(({ code }) => code)).toEqual(['undefined-variable']);
});
