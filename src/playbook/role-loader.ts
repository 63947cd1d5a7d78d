import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { FettleError, type Report, type Span } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import { isFile, isInside } from '../machine/file-system.ts';
import type { Layer } from '../scopes/layer.ts';
import { parseBoolean } from '../values/boolean.ts';
import { placedLike } from '../values/positions.ts';
import { repr } from '../values/repr.ts';
import { isDict, type Value } from '../values/value.ts';
import { validationTask } from './argument-specs.ts';
import { Block } from './block.ts';
import { Fields, type Located, parseError, writtenText } from './fields.ts';
import { ALLOWED } from './keywords.ts';
import { type Lineage, varsOf, within } from './lineage.ts';
import { modernise } from './old-syntax.ts';
import { Role } from './role.ts';
import { dataFilesUnder, findRole, findRoleFile } from './role-search.ts';
import type { Handler } from './task.ts';
import type { TaskLoader } from './task-loader.ts';

type RolePart = 'tasks' | 'vars' | 'defaults' | 'handlers';

export interface RoleRequest {
  readonly name: Located<string>;
  /** What is written beside the name, and so tells one use of the role from another. */
  readonly distinction: Value;
  readonly params?: readonly Layer[];
  readonly entryVars?: readonly Layer[];
  /** Only for include_role and import_role. */
  readonly include?: {
    readonly files: Partial<Record<RolePart, string>>;
    readonly allowDuplicates: boolean;
    readonly validate: boolean;
  };
}

/** A role whose variables are known. Its tasks load later, since their imports may use any role's variables. */
export interface OpenedRole {
  readonly role: Role;
  load(): Promise<{ block: Block; handlers: Handler[] }>;
}

/** An entry of `roles` or `dependencies`. Whatever is not a keyword is a parameter. */
export async function openRoleEntry(entry: Located<Value>, outer: Lineage, loader: TaskLoader): Promise<OpenedRole> {
  const written = isDict(entry.value) ? entry.value : new Map([['role', entry.value]]);
  const fields = modernise(new Fields(written, entry.span), loader.context.report);
  // A dependency may be written as fettle-galaxy takes it, with `src` and `version`.
  const nameKey = ['role', 'name', 'src'].find((key) => fields.get(key) !== undefined);
  if (!nameKey) {
    throw new FettleError({ code: 'wrong-shape', summary: 'this role entry has no "role" key', span: entry.span });
  }
  const name = nameOfSource(await loader.staticText(fields.located(nameKey), outer));
  const paramKeys = fields.keys().filter((key) => !ALLOWED.role.has(key) && key !== 'role');
  const params = placedLike(written, new Map([...written].filter(([key]) => paramKeys.includes(writtenText(key)))));
  const request: RoleRequest = {
    name: { value: name, span: fields.located(nameKey).span },
    distinction: [params, ...['when', 'tags', 'vars'].map((key) => fields.oneOrMore(key).map(({ value }) => value))],
    params: params.size > 0 ? [{ values: params, origin: 'role parameters' }] : [],
    entryVars: varsOf(fields, 'role entry vars'),
  };
  return openRole(request, await loader.descend(outer, fields.without([...paramKeys, 'vars']), ''), loader);
}

/** `src,version,name`, or the address of a repository, names the folder that it is installed in. */
function nameOfSource(source: string): string {
  const [address = '', , name] = source.split(',');
  if (name || !/:\/\/|@/.test(address)) return name ?? address;
  return address.replace(/.*\/|\.(git|tar\.gz)$/g, '');
}

export async function openRole(request: RoleRequest, outer: Lineage, loader: TaskLoader): Promise<OpenedRole> {
  const { context, play } = loader;
  const { name, include, params = [], entryVars = [] } = request;
  const location = findRole(name, play.folder, outer, context);
  if (!include) refuseCycle(location.path, outer.role, name.span);
  context.enterFolder(location.path);
  const files = new RoleFiles(location.path, request, loader);
  const meta = files.mapping('meta', 'main');
  warnOfUnusedMeta(meta, context.report);
  const role = new Role({
    ...location,
    id: outer.id,
    parent: outer.role,
    included: include !== undefined,
    identity: repr([location.name, location.path, request.distinction, include !== undefined]),
    allowDuplicates: include?.allowDuplicates ?? parseBoolean(meta.get('allow_duplicates') ?? false) === true,
    defaults: files.layers('defaults'),
    vars: files.layers('vars'),
    entryVars,
    params,
  });
  const named = meta.oneOrMore('collections').map(({ value }) => writtenText(value));
  // A role does not search the collections that its playbook names.
  const lineage = {
    ...outer,
    role,
    folders: [],
    collections: location.collection ? [location.collection, ...named] : named,
  };
  const dependencies: OpenedRole[] = [];
  for (const [index, entry] of meta.list('dependencies').entries()) {
    const dependency = await openRoleEntry(entry, within(lineage, `dependency ${index}`), loader);
    dependencies.push(dependency);
    role.dependencies.push(dependency.role);
  }

  const load: OpenedRole['load'] = async () => {
    const before = [];
    for (const dependency of dependencies) before.push(await dependency.load());
    const [tasksFile, handlersFile] = [files.find('tasks'), files.find('handlers')];
    const specs = files.mapping('meta', 'argument_specs').mapping('argument_specs') ?? meta.mapping('argument_specs');
    const validation =
      include?.validate === false ? [] : validationTask(specs, include?.files.tasks ?? 'main', lineage, loader);
    const tasks = tasksFile ? await loader.file({ value: tasksFile, span: name.span }, lineage) : [];
    const handlers = handlersFile
      ? await loader.handlers((inner) =>
          inner.file({ value: handlersFile, span: name.span }, within(lineage, 'handlers')),
        )
      : [];
    return {
      block: new Block([...before.map(({ block }) => block), new Block([...validation, ...tasks], { role })]),
      handlers: [...before.flatMap((dependency) => dependency.handlers), ...handlers],
    };
  };
  return { role, load };
}

const META_KEYS = ['dependencies', 'allow_duplicates', 'collections', 'argument_specs', 'galaxy_info'];

function warnOfUnusedMeta(meta: Fields, report: Report): void {
  for (const key of meta.keys().filter((key) => !META_KEYS.includes(key))) {
    const [summary, hint] = [`"${key}" has no effect in a role's meta/main.yml`, didYouMean(key, META_KEYS)];
    report({ severity: 'warning', code: 'ignored-keyword', summary, span: meta.keySpan(key), hint });
  }
}

function refuseCycle(path: string, dependent: Role | undefined, span: Span | undefined): void {
  const chain: Role[] = [];
  for (let role = dependent; role; role = role.parts.included ? undefined : role.parts.parent) {
    chain.unshift(role);
    if (role.path !== path) continue;
    const summary = `these roles depend on each other: ${[...chain, role].map(({ name }) => name).join(' -> ')}`;
    throw new FettleError({ code: 'role-cycle', summary, span, hint: 'move what they share into a role of its own' });
  }
}

class RoleFiles {
  constructor(
    private readonly path: string,
    private readonly request: RoleRequest,
    private readonly loader: TaskLoader,
  ) {}

  find(part: RolePart, accept = isFile): string | undefined {
    const entry = this.request.include?.files[part];
    const file = findRoleFile(join(this.path, part), entry, accept);
    if (entry === undefined) return file;
    const { value: name, span } = this.request.name;
    if (file && !isInside(this.path, file)) {
      throw parseError({
        code: 'outside-role',
        summary: `${part}_from leads out of the role "${name}": ${file}`,
        span,
      });
    }
    if (file) return file;
    throw parseError({ code: 'file-not-found', summary: `the role "${name}" has no ${part}/${entry}`, span });
  }

  layers(part: 'defaults' | 'vars'): Layer[] {
    const found = this.find(part, existsSync);
    const files = found ? dataFilesUnder(found).reverse() : [];
    return files.map((file) => ({ values: this.#read(file).dict, origin: `role ${part}` }));
  }

  mapping(folder: string, name: string): Fields {
    const file = findRoleFile(join(this.path, folder), name);
    return file ? this.#read(file) : new Fields(new Map());
  }

  #read(file: string): Fields {
    const value = this.loader.context.readData(file) ?? new Map();
    return Fields.of(file, { value, span: this.request.name.span });
  }
}
