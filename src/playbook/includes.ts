import { join } from 'node:path';
import { FettleError, type Report, type Span } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import { isFolder } from '../machine/file-system.ts';
import { parseBoolean } from '../values/boolean.ts';
import { Template } from '../values/deferred.ts';
import { str } from '../values/repr.ts';
import { type Dict, isDict, isList } from '../values/value.ts';
import { type Fields, type Located, parseError, writtenText, wrongShape } from './fields.ts';
import { actionName, FREE_FORM, type Invocation } from './invocation.ts';
import { ALLOWED } from './keywords.ts';
import type { Lineage } from './lineage.ts';
import { reportOldSyntax } from './old-syntax.ts';
import type { RoleRequest } from './role-loader.ts';
import { loopKeys } from './task.ts';
import type { TaskLoader } from './task-loader.ts';

// The arguments of include_tasks, import_tasks, include_role and import_role.

const FILE_OPTIONS = [FREE_FORM, 'file'];
const ROLE_OPTIONS = [
  ...['name', 'role', 'tasks_from', 'vars_from', 'defaults_from', 'handlers_from'],
  ...['allow_duplicates', 'public', 'rolespec_validate'],
];

export function checkIncludeArguments({ action, args, span }: Pick<Invocation, 'action' | 'args' | 'span'>): void {
  const name = actionName(action);
  const known = [
    ...(name.endsWith('_role') ? ROLE_OPTIONS : FILE_OPTIONS),
    ...(name.startsWith('include') ? ['apply'] : []),
  ];
  for (const key of ROLE_OPTIONS.filter((option) => option.endsWith('_from'))) {
    const value = args.get(key) ?? null;
    if (isList(value) || isDict(value)) throw wrongShape(`"${key}"`, 'the name of one file', { value, span });
  }
  const unknown = Array.from(args.keys(), writtenText).find((key) => !known.includes(key));
  if (unknown === undefined) return;
  if (unknown === FREE_FORM) throw missing('name', span);
  const hint = didYouMean(unknown, known) ?? 'variables for the tasks go under "vars"';
  throw parseError({ code: 'unknown-option', summary: `${name} has no option "${unknown}"`, span, hint });
}

/** An include that names nothing is a mistake in the playbook, whether or not a host gets to it. */
export function requireSource({ action, args, span }: Invocation): void {
  const isRole = actionName(action) === 'include_role';
  if (!(isRole ? ['name', 'role'] : FILE_OPTIONS).some((key) => args.get(key)))
    throw missing(isRole ? 'name' : 'file', span);
}

const missing = (option: string, span: Span | undefined) =>
  parseError({
    code: 'missing-option',
    summary: `the option "${option}" is missing`,
    span,
    hint: `write "${option}: ..." under it`,
  });

export function includedFile(args: Dict, span: Span | undefined): string {
  const file = args.get('file') ?? args.get(FREE_FORM);
  if (!file) throw missing('file', span);
  return str(file).trim();
}

/**
 * Beside the including file first, then beside those that led to it, then in the role and the playbook's folder. As in
 * Ansible, a dynamic include in a role tries the top of the role's tasks or handlers before all of those.
 */
export function findTaskFile(
  { value: name, span }: Located<string>,
  lineage: Lineage,
  { play, inHandlers, files }: TaskLoader,
  { isDynamic = false } = {},
): Located<string> {
  const first = isDynamic && lineage.role ? [join(lineage.role.path, inHandlers ? 'handlers' : 'tasks')] : [];
  const nearest = first[0] ?? lineage.folders[0];
  const likeliest = nearest && files.find(name, nearest);
  if (likeliest) return { value: likeliest, span };
  const inRole = lineage.role ? [join(lineage.role.path, 'tasks'), lineage.role.path] : [];
  const nearby = [...first, ...lineage.folders, ...inRole, play.folder];
  // Ansible also tries a tasks/ below each, even one that does not exist: so "../x.yml" finds the x.yml beside it.
  const folders = [...new Set([...nearby, ...[play.folder, ...nearby].map((folder) => join(folder, 'tasks'))])];
  for (const folder of folders) {
    const value = files.find(name, folder);
    if (value) return { value, span };
  }
  const hint = `looked in ${folders.filter(isFolder).join(', ')}`;
  throw new FettleError({ code: 'file-not-found', summary: `the task file "${name}" was not found`, span, hint });
}

export function roleRequest(
  args: Dict,
  span: Span | undefined,
  vars: Dict,
): { request: RoleRequest; isPublic?: boolean } {
  const text = (key: string) => (args.get(key) ? str(args.get(key) ?? '') : undefined);
  const flag = (key: string) => {
    const value = args.get(key) ?? null;
    const parsed = parseBoolean(value);
    if (value === null || parsed !== undefined) return parsed;
    throw parseError({
      code: 'bad-option-value',
      summary: `"${key}" must be true or false, not "${str(value)}"`,
      span,
    });
  };
  const name = text('name') ?? text('role');
  if (name === undefined) throw missing('name', span);
  const files = {
    tasks: text('tasks_from'),
    vars: text('vars_from'),
    defaults: text('defaults_from'),
    handlers: text('handlers_from'),
  };
  const include = {
    files,
    allowDuplicates: flag('allow_duplicates') ?? true,
    validate: flag('rolespec_validate') ?? true,
  };
  const distinction = [vars, ...Object.values(files).map((file) => file ?? null)];
  return { request: { name: { value: name, span }, distinction, include }, isPublic: flag('public') };
}

/**
 * The old `include` is an import, unless it has a loop or a templated name. Either way its keywords reach the tasks
 * inside, and `key=value` words after the name are variables.
 */
export function translateOldInclude(fields: Fields, invocation: Invocation, report: Report) {
  if (actionName(invocation.action) !== 'include') return { fields, invocation };
  reportOldSyntax(report, '"include"', 'include_tasks or import_tasks', invocation.span);
  const inline = new Map(invocation.args);
  const args: Dict = new Map([['file', inline.get('file') ?? inline.get(FREE_FORM) ?? null]]);
  const tags = inline.get('tags') ?? fields.get('tags');
  for (const key of [...FILE_OPTIONS, 'tags']) inline.delete(key);
  const vars = new Map([...inline, ...(fields.mapping('vars')?.dict ?? [])]);
  const modern = fields.with([
    ['vars', vars],
    ['tags', tags],
    ['static', undefined],
  ]);
  const isStatic =
    parseBoolean(fields.get('static') ?? null) ??
    !(args.get('file') instanceof Template || loopKeys(fields).length > 0);
  if (isStatic) return { fields: modern, invocation: { ...invocation, action: 'import_tasks', args } };
  const passed = modern.keys().filter((key) => ALLOWED.block.has(key) && !['name', 'vars', 'when'].includes(key));
  args.set('apply', new Map(passed.map((key) => [key, modern.located(key).value])));
  const own = modern.without(passed.filter((key) => !ALLOWED.include.has(key)));
  return { fields: own, invocation: { ...invocation, action: 'include_tasks', args } };
}
