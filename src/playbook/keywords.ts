import { ExitCode, FettleError, type Span } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import type { Templar } from '../template/model/contracts.ts';
import { parseBoolean } from '../values/boolean.ts';
import { repr, str } from '../values/repr.ts';
import { Float, isDict, isList, type Value } from '../values/value.ts';
import { type Fields, parseError } from './fields.ts';

function toNumber(value: Value): number | undefined {
  if (value instanceof Float) return value.value;
  const number = typeof value === 'string' && value.trim() !== '' ? Number(value.replace(/%\s*$/, '')) : value;
  return typeof number === 'number' && Number.isFinite(number) ? number : undefined;
}

const flag = { expected: 'true or false', convert: parseBoolean };
const number = { expected: 'a number', convert: toNumber };
const integer = {
  expected: 'a whole number',
  convert: (value: Value) => (Number.isInteger(toNumber(value)) ? toNumber(value) : undefined),
};
const text = { expected: 'text', convert: (value: Value) => (isList(value) || isDict(value) ? undefined : str(value)) };
const list = { expected: 'a list', convert: (value: Value) => (isList(value) ? value : [value]) };
const oneOf = <const Choice extends string>(...choices: Choice[]) => ({
  expected: `one of ${choices.join(', ')}`,
  convert: (value: Value) => choices.find((choice) => choice === value),
});

const CONNECTING = {
  become: flag,
  become_exe: text,
  become_flags: text,
  become_method: text,
  become_user: text,
  connection: text,
  port: integer,
  remote_user: text,
};
const EVERYWHERE = {
  ...CONNECTING,
  any_errors_fatal: flag,
  check_mode: flag,
  debugger: oneOf('always', 'never', 'on_failed', 'on_unreachable', 'on_skipped'),
  diff: flag,
  ignore_errors: flag,
  ignore_unreachable: flag,
  no_log: flag,
  run_once: flag,
  throttle: integer,
  timeout: integer,
};
const BELOW_PLAYS = { delegate_facts: flag, delegate_to: text };
const ON_TASKS = { async: integer, delay: number, notify: list, poll: integer, retries: integer };
const ON_PLAYS = {
  fact_path: text,
  force_handlers: flag,
  gather_facts: flag,
  gather_subset: list,
  gather_timeout: integer,
  max_fail_percentage: number,
  order: oneOf('inventory', 'reverse_inventory', 'sorted', 'reverse_sorted', 'shuffle'),
  serial: list,
  strategy: text,
};
const IN_LOOP_CONTROL = { extended: flag, extended_allitems: flag, index_var: text, loop_var: text, pause: number };

/** Keywords that hold one value, which may be a template. The nearest one that is set applies. */
const TYPES = { ...EVERYWHERE, ...BELOW_PLAYS, ...ON_TASKS, ...ON_PLAYS, ...IN_LOOP_CONTROL };

export type KeywordName = keyof typeof TYPES;
export type KeywordValue<Name extends KeywordName> = NonNullable<ReturnType<(typeof TYPES)[Name]['convert']>>;

/** They say how a task reaches its host. Variables beat them, and they beat settings. */
export type ConnectionKeywords = { readonly [Name in keyof typeof CONNECTING]?: KeywordValue<Name> };
export const CONNECTION_KEYWORDS = Object.keys(CONNECTING) as (keyof ConnectionKeywords)[];

interface Keyword {
  readonly value: Value;
  readonly span: Span | undefined;
  /** The inherited one, which applies when this one renders to `omit`. */
  readonly outer: Keyword | undefined;
}

export type Keywords = { readonly [Name in KeywordName]?: Keyword };

const isKeywordName = (name: string): name is KeywordName => Object.hasOwn(TYPES, name);

export function inheritKeywords(outer: Keywords, fields: Fields): Keywords {
  const own = fields
    .keys()
    .filter(isKeywordName)
    .filter((name) => fields.get(name) !== undefined);
  if (own.length === 0) return outer;
  return {
    ...outer,
    ...Object.fromEntries(own.map((name) => [name, { ...fields.located(name), outer: outer[name] }])),
  };
}

/** Where Ansible does not count a bad value as an error of parsing. */
const EXIT_CODES: Partial<Record<KeywordName, number>> = { order: ExitCode.badOptions, throttle: ExitCode.error };

export function keywordValue<Name extends KeywordName>(
  keywords: Keywords,
  name: Name,
  templar: Templar,
): KeywordValue<Name> | undefined {
  for (let keyword: Keyword | undefined = keywords[name]; keyword; keyword = keyword.outer) {
    const value = templar.render(keyword.value);
    if (value === undefined) continue;
    if (value === null) return undefined;
    const converted = TYPES[name].convert(value);
    if (converted !== undefined) return converted as KeywordValue<Name>;
    const summary = `"${name}" must be ${TYPES[name].expected}, not ${repr(value)}`;
    throw new FettleError(
      { code: 'bad-keyword-value', summary, span: keyword.span },
      EXIT_CODES[name] ?? ExitCode.parseError,
    );
  }
  return undefined;
}

const COMMON = [...Object.keys(EVERYWHERE), 'collections', 'environment', 'module_defaults', 'name', 'tags', 'vars'];
const ROLE = [...COMMON, ...Object.keys(BELOW_PLAYS), 'when'];
const TASK = [
  ...ROLE,
  ...Object.keys(ON_TASKS),
  ...['action', 'args', 'changed_when', 'failed_when', 'local_action', 'loop', 'loop_control', 'register', 'until'],
];
const PLAY_SECTIONS = ['pre_tasks', 'roles', 'tasks', 'post_tasks', 'handlers'];

/** The keys that each kind of entry may have. */
export const ALLOWED = {
  play: new Set([
    ...COMMON,
    ...Object.keys(ON_PLAYS),
    ...PLAY_SECTIONS,
    'hosts',
    'validate_argspec',
    'vars_files',
    'vars_prompt',
  ]),
  import_playbook: new Set([...COMMON, 'when']),
  role: new Set(ROLE),
  block: new Set([...ROLE, 'notify', 'block', 'rescue', 'always']),
  task: new Set(TASK),
  handler: new Set([...TASK, 'listen']),
  include: new Set([
    ...['action', 'args', 'collections', 'debugger', 'ignore_errors', 'listen', 'loop', 'loop_control', 'name'],
    ...['no_log', 'register', 'run_once', 'tags', 'timeout', 'vars', 'when'],
  ]),
  loop_control: new Set([...Object.keys(IN_LOOP_CONTROL), 'break_when', 'label']),
};

export type EntryKind = keyof typeof ALLOWED;

export function unknownKeyword(kind: EntryKind, fields: Fields, key: string): FettleError {
  const elsewhere = Object.entries(ALLOWED).find(([, keys]) => keys.has(key))?.[0];
  const misplaced =
    kind === 'include' ? 'put it under "apply", or on a block around the include' : `it belongs on a ${elsewhere}`;
  return parseError({
    code: 'unknown-keyword',
    summary: `"${key}" is not a keyword of ${/^[aeiou]/.test(kind) ? 'an' : 'a'} ${kind}`,
    span: fields.keySpan(key),
    hint: elsewhere ? misplaced : (didYouMean(key, ALLOWED[kind]) ?? 'check its spelling and indentation'),
  });
}

export function checkKeywords(kind: EntryKind, fields: Fields): void {
  const unknown = fields.keys().find((key) => !ALLOWED[kind].has(key));
  if (unknown !== undefined) throw unknownKeyword(kind, fields, unknown);
}
