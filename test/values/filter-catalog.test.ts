import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import filters from '../../plugins/filter/index.ts';
import jinjaFilters from '../../plugins/filter/jinja/index.ts';
import tests from '../../plugins/test/index.ts';
import jinjaTests from '../../plugins/test/jinja/index.ts';

const manual = readFileSync(new URL('../../docs/filters.md', import.meta.url), 'utf8');

test.each([
  ['filter', filters, jinjaFilters],
  ['test', tests, jinjaTests],
])('every catalogued %s loads, and is in the manual', async (_, catalog, jinja) => {
  for (const [name, load] of Object.entries(catalog)) {
    expect((await load()).default.call, name).toBeTypeOf('function');
    if (!(name in jinja)) expect(manual.includes(`\`${name.split('.').at(-1)}\``), name).toBe(true);
  }
});
