import { readFileSync } from 'node:fs';
import { SETTINGS } from '../../src/config/settings.ts';
import { NO_EFFECT } from '../../src/config/table/no-effect.ts';
import { splitKey, withNames, writtenDefault } from '../../src/config/table/spec.ts';

export const SETTINGS_PAGE = new URL('../../docs/settings.md', import.meta.url);
const GENERATED = '<!-- npm run docs writes the rest of this page from src/config/table/. -->';

export const named = (table) => Object.entries(table).map(([property, spec]) => withNames(property, spec));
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
  const keysWith = (reason) =>
    ignored.filter(({ doc }) => doc === reason).map((spec) => keysOf(spec) || code(spec.env));
  return `
## Settings

| In ansible.cfg | In the environment | Default | Meaning |
| --- | --- | --- | --- |
${settable.map(row).join('\n')}

## Settings that have no effect

fettle accepts these settings, so an existing ansible.cfg needs no editing, but they change nothing.

| Why | Settings |
| --- | --- |
${reasons.map((reason) => `| ${reason} | ${keysWith(reason).join(', ')} |`).join('\n')}
`;
}

/** The page's own introduction, and then the tables. */
export function renderSettings() {
  const [introduction] = readFileSync(SETTINGS_PAGE, 'utf8').split(GENERATED);
  return `${introduction}${GENERATED}\n${tables()}`;
}
