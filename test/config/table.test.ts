import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { named, renderSettings, SETTINGS_PAGE } from '../../scripts/docs/settings.ts';
import { PLUGIN_SETTINGS } from '../../src/config/plugin-settings.ts';
import { SETTINGS } from '../../src/config/settings.ts';
import { NO_EFFECT } from '../../src/config/table/no-effect.ts';
import { REPOSITORY } from '../support/cli.ts';

test('docs/settings.md is current', () => {
  expect(readFileSync(SETTINGS_PAGE, 'utf8'), 'run: npm run docs').toBe(renderSettings());
});

test('docs/settings.md names every setting that has no effect', () => {
  const page = renderSettings();
  const isNamed = ({ ini, env }) =>
    [...ini.map((key) => key.split('.')[1]), ...env].some((name) => page.includes(`${name}\``));
  expect(named(NO_EFFECT).filter((spec) => !isNamed(spec))).toEqual([]);
});

test('no two settings share a name or a key', () => {
  const names = [...named(SETTINGS), ...named(NO_EFFECT)].flatMap(({ name, ini }) => [name, ...ini]);
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});

test("each plugin's settings are rows of the tables", () => {
  const rows = Object.values(PLUGIN_SETTINGS).flatMap(Object.values).flatMap(Object.values);
  expect(rows.filter((row) => !(row in SETTINGS || row in NO_EFFECT))).toEqual([]);
});

test('every setting that claims an effect is named by code outside the table', () => {
  const files = ['src', 'plugins']
    .flatMap((top) => readdirSync(join(REPOSITORY, top), { recursive: true }).map((path) => join(top, path)))
    .filter(
      (path) =>
        path.endsWith('.ts') && !path.startsWith('src/config/table/') && !/(flags|plugin-settings)\.ts$/.test(path),
    );
  const words = new Set(files.flatMap((path) => readFileSync(join(REPOSITORY, path), 'utf8').match(/\w+/g)));
  // The search path of each kind of plugin is looked up by the kind's name.
  const isUsed = (property) => words.has(property) || /^[a-z]+Plugins$/.test(property);
  expect(Object.keys(SETTINGS).filter((property) => !isUsed(property))).toEqual([]);
});
