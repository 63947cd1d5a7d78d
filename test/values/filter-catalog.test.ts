import { expect, test } from 'vitest';
import filters from '../../plugins/filter/index.ts';
import tests from '../../plugins/test/index.ts';

test.each([
  ['filter', filters],
  ['test', tests],
])('every catalogued %s loads', async (_, catalog) => {
  for (const [name, load] of Object.entries(catalog)) expect((await load()).default.call, name).toBeTypeOf('function');
});
