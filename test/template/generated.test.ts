import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FettleError } from '../../src/diagnostics/diagnostic.ts';
import { checkSyntax } from '../../src/template/inspect.ts';
import { Template } from '../../src/values/deferred.ts';
import { repr } from '../../src/values/repr.ts';
import { generateTemplates, VARIABLES } from '../trials/templates/generator.ts';
import { setUp } from './support.ts';

const nullIfRefused = (error) => (error instanceof FettleError ? null : Promise.reject(error));

test('generated templates give what ansible-core gave', async () => {
  const { render } = await setUp(JSON.stringify(VARIABLES));
  const rows = readFileSync(new URL('fixtures/generated.jsonl', import.meta.url), 'utf8')
    .trim()
    .split('\n');
  expect(rows.length).toBeGreaterThan(500);
  for (const [template, answer] of rows.map((row) => JSON.parse(row))) {
    expect(await render(template).catch(nullIfRefused), template).toBe(answer);
  }
});

test('a damaged template compiles or is a syntax error, and never crashes the parser', () => {
  const pieces =
    '{{ }} {% %} {# #} ( ) [ ] { } , : = | . " \' * is if else for in endfor endif macro call from import set raw'.split(
      ' ',
    );
  const damage = fc.tuple(
    fc.constantFrom(...generateTemplates(7, 300)),
    fc.nat(),
    fc.nat(12),
    fc.constantFrom('', ...pieces),
  );
  const check = ([template, at, removed, inserted]) => {
    const start = at % template.length;
    try {
      checkSyntax(new Template(`${template.slice(0, start)} ${inserted} ${template.slice(start + removed)}`));
    } catch (error) {
      expect(error.code, error.stack).toBe('template-syntax');
    }
  };
  fc.assert(fc.property(damage, check), { seed: 1, numRuns: 3000 });
});

test('any text comes back from a raw block, and from its own repr as a literal', async () => {
  const { render } = await setUp();
  const roundTrip = async (text) => {
    expect(await render(`{% set text = ${repr(text)} %}{{ text }}`)).toBe(repr(text));
    const plain = text.replaceAll('\r', '');
    expect(await render(`<{% raw %}${plain}{% endraw %}>`)).toBe(repr(`<${plain}>`));
  };
  await fc.assert(fc.asyncProperty(fc.oneof(fc.string(), fc.string({ unit: 'binary' })), roundTrip), { seed: 1 });
});
