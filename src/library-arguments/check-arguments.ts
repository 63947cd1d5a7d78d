// For callers with no type checker. Else `dryRun: true` would run for real, and `settings: { limit }` on every host.
import type { ErrorObject } from 'ajv';
import { SETTINGS } from '../config/settings.ts';
import { ExitCode, FettleError } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import type { ArgumentName } from './argument-schema.ts';
import { SORTS } from './sorts.ts';
import { validate } from './validator.ts';

/** What other tools call an option, in lower case and with no separators. */
const SYNONYMS = new Map([
  ...['dryrun', 'checkmode', 'noop', 'plan'].map((word) => [word, 'check'] as const),
  ...['hosts', 'subset'].map((word) => [word, 'limit'] as const),
  ...['vars', 'variables'].map((word) => [word, 'extraVars'] as const),
]);

export function checkArguments(given: Partial<Record<ArgumentName, unknown>>): void {
  try {
    if (validate.call(SORTS, given)) return;
  } catch (error) {
    throw error instanceof RangeError ? badArgument('an object among the arguments holds itself') : error;
  }
  for (const error of validate.errors ?? []) throw explain(error);
}

export const badArgument = (summary: string, hint?: string): FettleError =>
  new FettleError({ code: 'bad-run-option', summary, hint }, ExitCode.badOptions);

function explain({ keyword, instancePath, params, parentSchema, data }: ErrorObject): FettleError {
  const path = instancePath
    .slice(1)
    .replace(/\/(\d+)(?=\/|$)/g, '[$1]')
    .replaceAll('/', '.');
  if (keyword === 'required') return badArgument(`${path}.${params.missingProperty} is missing`);
  if (keyword === 'additionalProperties') {
    return unknownName(
      path,
      params.additionalProperty,
      parentSchema?.neighbours ?? Object.keys(parentSchema?.properties),
    );
  }
  if (path.startsWith('projectOptions.'))
    return badArgument(`the option ${path.split('.')[1]} must be ${parentSchema?.description}`);
  const instead = keyword === 'type' || keyword === 'sort' ? `, not ${typeName(data)}` : '';
  const hint =
    data instanceof Promise
      ? 'await it first'
      : path === 'options.inventory'
        ? "to name its sources, write settings: { inventory: ['hosts'] }"
        : undefined;
  return badArgument(`${path} must be ${parentSchema?.description}${instead}`, hint);
}

function unknownName(path: string, name: string, known: readonly string[]): FettleError {
  const isSetting = path === 'options.settings';
  if (!isSetting && path !== 'options') {
    return badArgument(`${path} has no "${name}"`, didYouMean(name, known) ?? `it takes ${known.join(', ')}`);
  }
  const word = name.toLowerCase().replace(/[-_]/g, '');
  const spelt = (names: readonly string[]) => names.find((each) => each.toLowerCase() === word);
  const [option, setting] = [spelt(known) ?? SYNONYMS.get(word), spelt(Object.keys(SETTINGS))];
  if (isSetting) {
    const elsewhere = !setting && option && `give "${option}" beside "settings", not inside it`;
    const hint = elsewhere || didYouMean(name, setting ? [setting] : Object.keys(SETTINGS));
    return badArgument(`there is no setting "${name}"`, hint ?? 'docs/settings.md lists those that have an effect');
  }
  const hint = option
    ? `did you mean "${option}"?`
    : setting
      ? `write settings: { ${setting} }`
      : didYouMean(name, known);
  return badArgument(`there is no option "${name}"`, hint ?? `there are ${known.join(', ')}`);
}

/** Never the value itself, which may be a password. */
function typeName(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  const tag = Object.prototype.toString.call(value).slice('[object '.length, -1);
  const name = typeof value !== 'object' ? typeof value : /^(Array|Object)$/.test(tag) ? tag.toLowerCase() : tag;
  return `${/^[aeio]/i.test(name) ? 'an' : 'a'} ${name}`;
}
