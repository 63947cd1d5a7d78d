import { defineFilter } from 'fettle/plugin';
import { expect, test } from 'vitest';
import { Template } from '../../src/values/deferred.ts';
import { LazyDict } from '../../src/values/lazy-dict.ts';
import { failureOf, setUp } from './support.ts';

/** A slow filter that numbers its calls, and a quick one whose answer changes without saying so. */
function counters() {
  const calls = [];
  let ticks = 0;
  return {
    calls,
    filters: {
      slow: defineFilter({ run: (value, _, context) => context.wait(async () => calls.push(value)) }),
      tick: defineFilter({ run: () => ticks++ }),
    },
  };
}

const FILES = { 'templates/inner.j2': '{{ 0 | slow }}' };

const replays = [
  ['equal calls in a loop', '{% for n in range(3) %}{{ 0 | slow }}{% endfor %}', "'123'", 3],
  ['calls through map', "{{ [7, 7, 8] | map('slow') }}", '[1, 2, 3]', 3],
  ['a variable that is read twice in one template', '{{ [lazy.a, lazy.a, lazy.b] }}', '[1, 1, 2]', 2],
  [
    'calls inside a template lookup',
    "{{ [lookup('template', 'inner.j2'), lookup('template', 'inner.j2')] }}",
    '[1, 2]',
    2,
  ],
  [
    'a template lookup in a loop',
    "{% for n in range(3) %}{{ lookup('template', 'inner.j2') }}{% endfor %}",
    "'123'",
    3,
  ],
  ['a call on the time', '{{ now().isoformat() | slow }}', '1', 1],
  ['a call on chance', "{{ [(10 ** 9) | random, lookup('random_choice', *range(999))] | slow }}", '1', 1],
  [
    'a list changed between calls',
    '{% set l = [] %}{% for n in range(3) %}{{ l.append(l | slow) }}{% endfor %}{{ l }}',
    '[1, 2, 3]',
    3,
  ],
];

test.each(replays)('a replay repeats no slow call: %s', async (_, source, expected, count) => {
  const { calls, filters } = counters();
  const { render } = await setUp('lazy: {a: "{{ 0 | slow }}", b: "{{ 0 | slow }}"}', { filters, files: FILES });
  expect([await render(source), calls.length]).toEqual([expected, count]);
});

test.each([true, false])("each host's variable gets its own answer (views kept: %s)", async (kept) => {
  const { render, project, variables } = await setUp('id: "{{ 0 | slow }}"', counters());
  const scopeOf = (host) => ({ get: (name) => (name === 'id' ? variables.get(name) : host), names: () => ['id'] });
  const hostvars = () =>
    new LazyDict({ keys: () => 'abc', has: () => true, get: (host) => project.templar(scopeOf(host)).view() });
  const shared = hostvars();
  const templar = project.templar({ get: () => (kept ? shared : hostvars()), names: () => [] });
  const template = new Template("{{ hostvars.values() | map(attribute='id') }}");
  expect(await templar.settle(() => templar.render(template))).toEqual([1, 2, 3]);
  expect(await render('{{ id }}')).toBe('4');
});

test('a filter that varies without saying so is named as the cause, not replayed for ever', async () => {
  const { render } = await setUp('{}', counters());
  expect((await failureOf(render('{{ 0 | tick | slow }}'))).code).toBe('template-unstable');
});

test('no promise is made once the plugins are loaded', async () => {
  const { render, templar } = await setUp('{}', { files: { word: 'a' } });
  const source = "{{ lookup('file', 'word') | upper }}";
  await render(source);
  expect(templar.settle(() => templar.render(new Template(source)))).toBe('A');
});

test('a slow lookup does not hold up another render', async () => {
  const { render } = await setUp();
  const waiting = render("{{ lookup('pipe', 'until [ -e go ]; do sleep 0.01; done; echo done') }}");
  await render("{{ lookup('pipe', 'touch go') }}");
  expect(await waiting).toBe("'done'");
});
