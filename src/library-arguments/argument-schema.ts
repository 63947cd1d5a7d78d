// What the library's functions take. A `description` completes the sentence "... must be".
import type { SchemaObject } from 'ajv';
import { SETTINGS } from '../config/settings.ts';
import type { SettingSpec } from '../config/table/spec.ts';
import type { ExecutionOptions, ModuleCall } from '../executor/run/run-options.ts';
import type { ProjectOptions } from '../executor/run/start-project.ts';
import type { Sort } from './sorts.ts';

const sort = (name: Sort, description: string): SchemaObject => ({ sort: name, description });
const ref = (name: string): SchemaObject => ({ $ref: `#/$defs/${name}` });
const listOf = (items: SchemaObject, description: string) => ({ type: 'array', items, description });
const oneOrMore = (item: SchemaObject, description?: string) => ({
  if: { type: 'array' },
  // biome-ignore lint/suspicious/noThenProperty: JSON Schema's keyword
  then: { items: item },
  else: { ...item, description },
});
const record = (properties: Record<string, SchemaObject>, description: string, required: string[] = []) => ({
  ...sort('object', description),
  properties,
  required,
  additionalProperties: false,
});
const withMethods = (names: string[], description: string) => ({
  ...sort('object', description),
  properties: Object.fromEntries(names.map((name) => [name, ref('function')])),
  required: names,
});
const textOr = (other: SchemaObject) => ({ if: { type: 'string' }, else: other });
const unlessUndefined = (schema: SchemaObject) => ({ if: { sort: 'undefined' }, else: schema });

const [text, flag, seconds, data] = [ref('text'), ref('flag'), ref('seconds'), ref('data')];
const textOrData = (description: string) => textOr({ allOf: [sort('mapping', description), data] });

function settingSchema({ type, choices }: SettingSpec): SchemaObject {
  if (choices) return { enum: choices, description: `one of ${choices.join(', ')}` };
  if (type === 'bool') return flag;
  if (type === 'int') return ref('integer');
  return type === 'str' || type === 'path' ? text : ref('texts');
}

/** Settings of one type share a rule, which keeps the validator small and quick to load. */
function settingsSchema(): SchemaObject {
  const namesByRule = new Map<string, { rule: SchemaObject; names: string[] }>();
  for (const [name, spec] of Object.entries<SettingSpec>(SETTINGS)) {
    const key = String(spec.choices ?? spec.type);
    const group = namesByRule.get(key) ?? { rule: unlessUndefined(settingSchema(spec)), names: [] as string[] };
    group.names.push(name);
    namesByRule.set(key, group);
  }
  const patterns = Array.from(namesByRule.values(), ({ rule, names }) => [`^(${names.join('|')})$`, rule]);
  return { ...record({}, 'an object'), patternProperties: Object.fromEntries(patterns) };
}

const PROJECT_OPTIONS: Record<keyof ProjectOptions, SchemaObject> = {
  settings: settingsSchema(),
  env: { ...sort('object', 'an object of strings'), additionalProperties: unlessUndefined(text) },
  cwd: text,
  onEvent: ref('function'),
  callbacks: listOf(textOr(withMethods(['start'], 'a callback plugin or its name')), 'an array'),
  display: withMethods(['print', 'banner', 'diagnostic'], 'a display'),
  terminal: withMethods(['ask'], 'a terminal'),
  secrets: sort('secrets', "a project's secrets"),
  showSecrets: flag,
};

const position = { type: 'integer', minimum: 1, description: 'a whole number, 1 or more' };

const EXECUTION_OPTIONS: Record<keyof ExecutionOptions, SchemaObject> = {
  inventory: sort('inventory', 'what loadInventory gave'),
  limit: text,
  extraVars: listOf(textOrData('an object or a string'), 'an array'),
  tags: listOf(text, 'an array of strings'),
  skipTags: listOf(text, 'an array of strings'),
  slice: record(
    {
      count: position,
      index: { ...position, maximum: { $data: '1/count' }, description: 'a whole number from 1 to count' },
      acceptChangedMeaning: flag,
    },
    '{ index, count }',
    ['index', 'count'],
  ),
  check: flag,
  diff: flag,
  startAtTask: text,
  journal: text,
  resume: textOr(
    record(
      { file: text, interrupted: { enum: ['rerun', 'skip'], description: 'rerun or skip' }, at: text, anyway: flag },
      'a path or { file }',
      ['file'],
    ),
  ),
  step: flag,
  flushCache: flag,
  live: flag,
  passwords: record({ connection: text, become: text }, '{ connection, become }'),
  keepResults: flag,
  signal: sort('signal', 'an AbortSignal'),
};

const MODULE_CALL: Record<keyof ModuleCall, SchemaObject> = {
  pattern: text,
  module: text,
  args: textOrData('an object or a string'),
  async: seconds,
  poll: seconds,
};

const OPTIONS = { ...PROJECT_OPTIONS, ...EXECUTION_OPTIONS };
const onlyForRuns = sort('undefined', 'left out, since only runPlaybook, runModule and inspect use it');

/** The options of a run, with some more and without those that are `ruledOut`. */
const optionsWith = (more: Record<string, SchemaObject>, ruledOut: readonly string[]) => {
  const own = Object.entries({ ...OPTIONS, ...more }).filter(([name]) => !ruledOut.includes(name));
  return record(Object.fromEntries(own.map(([name, schema]) => [name, name in more ? schema : {}])), 'an object');
};

const ARGUMENTS = {
  /** Check the rest of them as `options`. */
  planOptions: optionsWith({ out: text }, ['check', 'diff', 'step', 'showSecrets', 'journal', 'resume']),
  applyOptions: optionsWith({ allow: listOf(text, 'an array of strings'), allowDependent: flag }, [
    'check',
    'step',
    'journal',
    'resume',
  ]),
  file: text,
  // For hints, `neighbours` names the options that may have been put among the settings.
  options: record({ ...OPTIONS, settings: { ...OPTIONS.settings, neighbours: Object.keys(OPTIONS) } }, 'an object'),
  /** For the functions that run nothing, and so would pass over a `limit`. Check `options` too. */
  projectOptions: { properties: Object.fromEntries(Object.keys(EXECUTION_OPTIONS).map((name) => [name, onlyForRuns])) },
  call: record(MODULE_CALL, '{ pattern, module, args }', ['pattern', 'module']),
  playbooks: oneOrMore(ref('playbook')),
  sources: unlessUndefined(ref('texts')),
  ask: ref('function'),
  pattern: text,
  variable: text,
};

export type ArgumentName = keyof typeof ARGUMENTS;

export const ARGUMENT_SCHEMA: SchemaObject = {
  patternProperties: Object.fromEntries(Object.entries(ARGUMENTS).map(([name, schema]) => [`^${name}$`, schema])),
  $defs: {
    text: { type: 'string', description: 'a string' },
    texts: oneOrMore({ type: 'string', description: 'a string' }, 'a string or an array of strings'),
    flag: { type: 'boolean', description: 'true or false' },
    integer: { type: 'integer', description: 'a whole number' },
    seconds: { type: 'integer', minimum: 0, description: 'a whole number of seconds' },
    function: sort('function', 'a function'),
    playbook: textOrData("a playbook's path or a play"),
    data: {
      ...sort('data', 'a string, number, boolean, null, array or plain object'),
      items: data,
      if: { not: { sort: 'object' } },
      else: { additionalProperties: data },
    },
  },
};
