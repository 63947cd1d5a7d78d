import type { Span } from '../diagnostics/diagnostic.ts';
import { closest } from '../diagnostics/suggest.ts';
import { COMMAND_OPTIONS, parseKeyValues } from '../formats/key-value.ts';
import { sourceText, Template } from '../values/deferred.ts';
import { type Dict, isDict, isList, type Value } from '../values/value.ts';
import { coreName } from './collections.ts';
import { type Fields, type Located, parseError, writtenText, wrongShape } from './fields.ts';
import { ALLOWED, unknownKeyword } from './keywords.ts';

/** What a task calls, and with what. */
export interface Invocation {
  /** As written. */
  readonly action: string | Template;
  readonly span: Span | undefined;
  /** Free-form text is under `_raw_params`. */
  readonly args: Dict;
  /** Templates that give whole mappings of arguments, weakest first. `args` beat them all. */
  readonly spread: readonly Template[];
}

export const FREE_FORM = '_raw_params';

/**
 * What a task's text is, apart from its `key=value` words. In a `command-line` only a few such words are options. For a
 * `word`, such as a file's name, a lone template gives that word; otherwise it would give a mapping of arguments.
 */
export type FreeForm = 'command-line' | 'word';

/** These are the executor's own work, and no plugin's. */
export const STATEMENTS = ['meta', 'include', 'include_tasks', 'import_tasks', 'include_role', 'import_role'];

/** An action as it is written, without `ansible.builtin.` and the like. */
export const actionName = (action: string | Template): string => coreName(writtenText(action));

type FreeFormOf = (name: string) => FreeForm | undefined;

const isKeyword = (key: string) => ALLOWED.handler.has(key) || key.startsWith('with_') || key === 'static';

/** The keys of a task that are not keywords. There should be one: the module. */
export const actionKeys = (fields: Fields): string[] => fields.keys().filter((key) => !isKeyword(key));

export function parseInvocation(
  fields: Fields,
  isAction: (name: string) => boolean,
  freeFormOf: FreeFormOf,
): Invocation {
  const named = ['action', 'local_action'].filter((key) => fields.has(key));
  const [key, ...others] = [...named, ...actionKeys(fields)];
  if (key === undefined) {
    const hint = 'add a module, as in "command: uptime", or check that its line is indented like "name"';
    throw parseError({ code: 'no-action', summary: 'this task names no module or action', span: fields.span, hint });
  }
  if (others.length > 0) {
    throw tooManyActions(fields, [key, ...others], (name) => named.includes(name) || isAction(name));
  }
  const call: Named =
    named.length > 0 ? splitAction(fields.located(key), freeFormOf) : { action: key, given: fields.located(key) };
  const own = parseArguments(call.action, call.given, freeFormOf);
  const spread = call.spread ?? own.spread;
  const extra = fields.located('args');
  if (extra.value instanceof Template) return { ...own, span: fields.keySpan(key), spread: [extra.value, ...spread] };
  const defaults = fields.mapping('args')?.dict;
  const args = defaults && own.args.size > 0 ? new Map([...defaults, ...own.args]) : (defaults ?? own.args);
  return { ...own, span: fields.keySpan(key), args, spread };
}

/** A mistyped keyword, an option at the wrong depth and a second module all look alike, so say which this is. */
function tooManyActions(fields: Fields, keys: readonly string[], isAction: (name: string) => boolean): Error {
  const strangers = keys.filter((key) => !isAction(key));
  const stranger = strangers.find((key) => closest(key, ALLOWED.task)) ?? strangers.at(-1);
  if (stranger !== undefined) return unknownKeyword('task', fields, stranger);
  return parseError({
    code: 'conflicting-actions',
    summary: `a task runs one module, but this one names ${keys.join(' and ')}`,
    span: fields.keySpan(keys.at(-1) ?? ''),
    hint: 'start a new task with "- ", or indent options under their module',
  });
}

/** Makes a piece of `whole` a template only if `whole` was one, so that !unsafe text stays text. */
const pieceOf = (whole: Value, text: string) => (whole instanceof Template ? sourceText(text, whole.span) : text);

interface Named {
  readonly action: string | Template;
  readonly given: Located<Value>;
  readonly spread?: readonly Template[];
}

/** `action: copy src=a dest=b`, or a mapping with a `module` key. */
function splitAction({ value, span }: Located<Value>, freeFormOf: FreeFormOf): Named {
  const line = (isDict(value) ? value.get('module') : value) ?? null;
  if (typeof line !== 'string' && !(line instanceof Template)) {
    throw wrongShape('"action"', 'a module with its arguments, or a mapping with a "module" key', { value, span });
  }
  const [, name = '', rest = ''] = /^\s*((?:\{\{.*?\}\}|\S)*)\s*(.*)$/s.exec(writtenText(line)) ?? [];
  const action = pieceOf(line, name);
  if (!isDict(value)) return { action, given: { value: pieceOf(line, rest), span } };
  const inline = parseArguments(action, { value: pieceOf(line, rest), span }, freeFormOf);
  const nested = parseArguments(action, { value: value.get('args') ?? null, span }, freeFormOf);
  const own = [...value].filter(([key]) => key !== 'module' && key !== 'args');
  const args = new Map([...own, ...inline.args, ...nested.args]);
  return { action, given: { value: args, span }, spread: [...inline.spread, ...nested.spread] };
}

export function parseArguments(
  action: string | Template,
  given: Located<Value>,
  freeFormOf?: FreeFormOf,
): Omit<Invocation, 'span'> {
  const { value, span } = given;
  if (value === null || isDict(value)) return { action, args: value ?? new Map(), spread: [] };
  if (isList(value)) throw wrongShape(`the arguments of ${writtenText(action)}`, 'a mapping or key=value text', given);
  const name = actionName(action);
  const form = STATEMENTS.includes(name) ? 'word' : freeFormOf?.(name);
  const { options, rest: freeForm } = parseKeyValues(writtenText(value), {
    only: form === 'command-line' ? COMMAND_OPTIONS : undefined,
    span,
  });
  const args: Dict = new Map(Array.from(options, ([key, text]) => [key, pieceOf(value, text)]));
  const rest = freeForm ? pieceOf(value, freeForm) : undefined;
  if (rest instanceof Template && !form && /^\{\{.*\}\}\s*$/s.test(rest.source)) {
    return { action, args, spread: [rest] };
  }
  if (rest !== undefined) args.set(FREE_FORM, rest);
  return { action, args, spread: [] };
}
