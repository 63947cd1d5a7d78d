import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SETTINGS } from '../../src/config/settings.ts';
import { splitKey, withNames, writtenDefault } from '../../src/config/spec.ts';
import { NO_EFFECT } from '../../src/config/table/no-effect.ts';
import { REPOSITORY } from '../support/cli.ts';

const PAGE = join(REPOSITORY, 'docs/settings.md');
const GENERATED = '<!-- From src/config/table/. Refresh the rest of this page with: npx vitest run test/config -u -->';

const named = (table) => Object.entries(table).map(([property, spec]) => withNames(property, spec));
const code = (texts) => texts.map((text) => `\`${text}\``).join(', ');
const iniKey = ({ section, key }) => (section === 'defaults' ? key : `[${section}] ${key}`);
const keysOf = ({ ini }) => code(ini.toReversed().map(splitKey).map(iniKey));

function row(spec) {
  const meaning = spec.choices ? `${spec.doc} One of ${code(spec.choices)}.` : spec.doc;
  const cells = [keysOf(spec), code(spec.env.toReversed()), code([writtenDefault(spec)].filter(Boolean)), meaning];
  return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
}

function tables() {
  const settable = named(SETTINGS).filter(({ env, ini }) => env.length + ini.length > 0);
  const ignored = named(NO_EFFECT);
  const reasons = [...new Set(ignored.map(({ doc }) => doc))];
  const keysWith = (reason) => ignored.filter(({ doc }) => doc === reason).map(keysOf);
  return `
## Settings

| In ansible.cfg | In the environment | Default | Meaning |
| --- | --- | --- | --- |
${settable.map(row).join('\n')}

## Settings that have no effect

| Why | Settings |
| --- | --- |
${reasons.map((reason) => `| ${reason} | ${keysWith(reason).join(', ')} |`).join('\n')}
`;
}

test('docs/settings.md is current', async () => {
  const [introduction] = readFileSync(PAGE, 'utf8').split(GENERATED);
  await expect(`${introduction}${GENERATED}\n${tables()}`).toMatchFileSnapshot(PAGE);
});

test('no two settings share a name or a key', () => {
  const names = [...named(SETTINGS), ...named(NO_EFFECT)].flatMap(({ name, ini }) => [name, ...ini]);
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});

test('every setting that claims an effect is named by code outside the table', () => {
  const files = ['src', 'plugins']
    .flatMap((top) => readdirSync(join(REPOSITORY, top), { recursive: true }).map((path) => join(top, path)))
    .filter((path) => path.endsWith('.ts') && !path.startsWith('src/config/table/') && !path.endsWith('flags.ts'));
  const words = new Set(files.flatMap((path) => readFileSync(join(REPOSITORY, path), 'utf8').match(/\w+/g)));
  // The search path of each kind of plugin is looked up by the kind's name.
  const isUsed = (property) => words.has(property) || /^[a-z]+Plugins$/.test(property);
  expect(Object.keys(SETTINGS).filter((property) => !isUsed(property))).toEqual([]);
});
