import { readFileSync } from 'node:fs';
import * as api from 'fettle/plugin';
import { expect, test } from 'vitest';
import { loadPluginApi, PLUGIN_PAGE, renderPluginReference } from '../../scripts/docs/plugin-reference.ts';

const loaded = loadPluginApi();
const { exported } = loaded;
const isType = ({ kind }) => kind === 'interface' || kind === 'type';

test('fettle/plugin exports these names, and users rely on each', async () => {
  const listing = exported.map((one) => `${one.name}${isType(one) ? ' (type)' : ''}\n`).sort();
  await expect(listing.join('')).toMatchFileSnapshot('plugin-api.txt');
  expect(exported.length).toBeLessThanOrEqual(101);
});

test('the reference finds every value that the entry exports', () => {
  expect(exported.flatMap((one) => (isType(one) ? [] : one.name)).sort()).toEqual(Object.keys(api).sort());
});

test('every name has a comment', () => {
  expect(exported.filter(({ doc }) => !/^[^@]/.test(doc)).map(({ name }) => name)).toEqual([]);
});

test('the plugin reference is current', () => {
  expect(readFileSync(PLUGIN_PAGE, 'utf8'), 'run: npm run docs').toBe(renderPluginReference(loaded));
});
