import { FettleError } from '../diagnostics/diagnostic.ts';
import { getOrAdd } from '../helpers/memoize.ts';
import { isUndefinedVariable } from '../template/model/undefined.ts';
import { Template } from '../values/deferred.ts';
import { positionsOf } from '../values/positions.ts';
import { str } from '../values/repr.ts';
import { type Dict, isDict, isList, type Value } from '../values/value.ts';
import { Block, type Step } from './block.ts';
import { BlockStep, headOf, repeatingKeys } from './block-step.ts';
import { Fields, type Located, locatedItems, parseError, writtenText, wrongShape } from './fields.ts';
import { checkHandler, refuseNestedBlock, repeatedHandlers } from './handler-rules.ts';
import {
  checkIncludeArguments,
  findTaskFile,
  includedFile,
  requireSource,
  roleRequest,
  translateOldInclude,
} from './includes.ts';
import { actionKeys, actionName, type Invocation, parseInvocation } from './invocation.ts';
import { ALLOWED, checkKeywords, unknownKeyword } from './keywords.ts';
import { enterFile, inherit, type Lineage, varsOf, within } from './lineage.ts';
import { type LoadContext, loadOrRecover } from './load-context.ts';
import { modernise } from './old-syntax.ts';
import type { Play } from './play.ts';
import { openRole } from './role-loader.ts';
import { checkShapes } from './shapes.ts';
import { splitTags } from './tags.ts';
import { Handler, loopKeys, Task } from './task.ts';
import { TaskFiles } from './task-files.ts';

const TASK_HINT = 'a task looks like "- name: Greet" with "debug: msg=hello" under it';
/** Only what a block could have passes down to imported tasks. */
const NOT_IMPORTED = [
  'async',
  'poll',
  'retries',
  'delay',
  'until',
  'register',
  'changed_when',
  'failed_when',
  'listen',
];

/** A file that many roles import is read once, and what does not depend on the importer is worked out once too. */
const fieldsOf = new WeakMap<Dict, Fields>();
const invocations = new WeakMap<Fields, Invocation>();

/** Turns lists of tasks into steps for one play, expanding imports as it goes. */
export class TaskLoader {
  constructor(
    readonly context: LoadContext,
    readonly play: Play,
    /** Whether the tasks it makes are handlers. */
    readonly inHandlers = false,
    readonly files = new TaskFiles(context),
  ) {}

  async list(entries: readonly Located<Value>[], outer: Lineage): Promise<Step[]> {
    const steps: Step[] = [];
    for (const [index, entry] of entries.entries()) {
      const step = await loadOrRecover(this.context, () => this.#step(entry, within(outer, index)));
      if (step) steps.push(step);
    }
    return steps;
  }

  /** A file of the wrong shape ends the run, unless it `isIncluded`: then it fails the hosts that asked for it. */
  async file(path: Located<string>, outer: Lineage, { isIncluded = false } = {}): Promise<Step[]> {
    const value = this.files.read(path.value) ?? [];
    if (!isList(value)) {
      const error = wrongShape(path.value, 'a list of tasks', { value, span: path.span }, TASK_HINT);
      throw isIncluded ? new FettleError(error.diagnostic) : error;
    }
    return this.list(locatedItems(value, path.span), enterFile(outer, path.value, path));
  }

  /** Blocks among handlers only pass keywords down: each handler is notified by itself. */
  async handlers(load: (loader: TaskLoader) => Promise<Step[]>): Promise<Handler[]> {
    let row = Symbol();
    return (await load(new TaskLoader(this.context, this.play, true, this.files))).flatMap((step) => {
      const isBlock = step instanceof Block && step.isExplicit;
      const tasks = new Block([step]).tasks();
      const head = tasks.find((task) => task instanceof BlockStep);
      if (head) throw repeatedHandlers(head.fields);
      const handlers = tasks.filter((task) => task instanceof Handler);
      const own = isBlock ? Symbol() : row;
      for (const handler of handlers) handler.row = own;
      if (isBlock) row = Symbol();
      return handlers;
    });
  }

  /** The lineage inside an entry. */
  async descend(outer: Lineage, fields: Fields, varsOrigin: string): Promise<Lineage> {
    checkShapes(fields);
    const lineage = inherit(outer, fields, varsOrigin);
    if (fields.get('tags') === undefined) return lineage;
    if (isDict(fields.get('tags')))
      throw new FettleError(wrongShape('"tags"', 'a list', fields.located('tags')).diagnostic);
    const tags = [...outer.tags];
    for (const { value } of fields.oneOrMore('tags')) tags.push(...(await this.#tags(value, lineage)));
    return { ...lineage, tags: [...new Set(tags)] };
  }

  /** A name that must be known while the playbook loads, before there is any host. */
  async staticText({ value, span }: Located<Value>, lineage: Lineage): Promise<string> {
    if (!(value instanceof Template)) return str(value);
    try {
      return str(await this.#render(value, lineage));
    } catch (error) {
      if (!isUndefinedVariable(error)) throw error;
      const hint =
        'this is read before any host is: use play vars or -e, or include_tasks or include_role, which see a host';
      throw parseError({ ...error.diagnostic, span: error.diagnostic.span ?? span, hint });
    }
  }

  async #render(value: Value, lineage: Lineage): Promise<Value> {
    const templar = await this.context.templar(this.play, lineage);
    return (await templar.settle(() => templar.render(value))) ?? null;
  }

  async #tags(value: Value, lineage: Lineage): Promise<string[]> {
    if (isList(value)) return (await Promise.all(value.map((item) => this.#tags(item, lineage)))).flat();
    if (!(value instanceof Template)) return splitTags(writtenText(value));
    try {
      return await this.#tags(await this.#render(value, lineage), lineage);
    } catch (error) {
      if (!isUndefinedVariable(error)) throw error;
      this.context.report({ ...error.diagnostic, severity: 'warning', hint: "a tag cannot use a host's variables" });
      return [];
    }
  }

  #step(entry: Located<Value>, outer: Lineage): Promise<Step> {
    const read = () => Fields.of('a task', entry, TASK_HINT);
    const written = isDict(entry.value) && positionsOf(entry.value) ? getOrAdd(fieldsOf, entry.value, read) : read();
    const fields = modernise(written, this.context.report);
    const isBlock = ['block', 'rescue', 'always'].some((key) => fields.has(key));
    return isBlock ? this.#block(fields, outer) : this.#task(fields, outer);
  }

  async #block(written: Fields, outer: Lineage): Promise<Block> {
    const repeating = repeatingKeys(written);
    const fields = repeating.length > 0 ? written.without(repeating) : written;
    checkKeywords('block', fields);
    if (!fields.has('block')) {
      const summary = '"rescue" and "always" need a "block" beside them';
      throw parseError({
        code: 'no-block',
        summary,
        span: fields.span,
        hint: 'indent them like "block", with no "- " in front',
      });
    }
    if (fields.get('block') === undefined) {
      throw wrongShape('"block"', 'a list of tasks', fields.located('block'), 'indent its tasks under it');
    }
    const lineage = await this.descend(outer, fields, 'block vars');
    const section = (key: string) => this.list(fields.list(key), within(lineage, key));
    const [steps, rescue, always] = [await section('block'), await section('rescue'), await section('always')];
    if (this.inHandlers) refuseNestedBlock(fields);
    return new Block(steps, { rescue, always, isExplicit: true, head: headOf(written, lineage) });
  }

  async #task(written: Fields, outer: Lineage): Promise<Step> {
    const { report, isAction, freeFormOf } = this.context;
    const given = this.#withoutStrangers(written, outer);
    const parsed = getOrAdd(invocations, given, () =>
      parseInvocation(
        given,
        (name) => isAction(name, outer.collections),
        (name) => freeFormOf(name, outer.collections),
      ),
    );
    const { fields, invocation } = translateOldInclude(given, parsed, report);
    const misplaced = [...(this.inHandlers ? [] : ['listen']), 'static'].find((key) => fields.has(key));
    if (misplaced) throw unknownKeyword('task', fields, misplaced);
    if (this.inHandlers) checkHandler(fields, invocation, report);
    const Kind = this.inHandlers ? Handler : Task;
    switch (actionName(invocation.action)) {
      case 'import_tasks':
      case 'import_role':
        return this.#import(fields, invocation, outer);
      case 'include_tasks':
      case 'include_role':
        return new Kind({ fields, invocation, ...(await this.#includeLineages(fields, invocation, outer)) });
      default: {
        const delegated = fields.has('local_action') ? fields.with([['delegate_to', 'localhost']]) : fields;
        return new Kind({ fields, invocation, lineage: await this.descend(outer, delegated, 'task vars') });
      }
    }
  }

  /** With `invalid_task_attribute_failed` off, unknown keys beside a known module are only warned about. */
  #withoutStrangers(fields: Fields, outer: Lineage): Fields {
    if (this.context.settings.invalidTaskAttributeFailed) return fields;
    const keys = actionKeys(fields);
    const strangers = keys.filter((key) => !this.context.isAction(key, outer.collections));
    if (strangers.length === keys.length) return fields;
    for (const key of strangers) {
      this.context.report({ ...unknownKeyword('task', fields, key).diagnostic, severity: 'warning' });
    }
    return fields.without(strangers);
  }

  async #includeLineages(fields: Fields, invocation: Invocation, outer: Lineage) {
    checkIncludeArguments(invocation);
    if (invocation.spread.length === 0) requireSource(invocation);
    const stranger = fields
      .keys()
      .find((key) => ALLOWED.task.has(key) && !ALLOWED.include.has(key) && !(this.inHandlers && key === 'notify'));
    if (stranger) {
      const error = unknownKeyword('include', fields, stranger);
      if (this.context.settings.invalidTaskAttributeFailed) throw error;
      this.context.report({ ...error.diagnostic, severity: 'warning' });
    }
    // Ansible quirk: a role's parameters beat the vars of an include_role in it, though not those of an include_tasks.
    const ofRole = actionName(invocation.action) === 'include_role' ? (outer.role?.parts.params ?? []) : [];
    const enclosing = { ...outer, params: [...ofRole, ...varsOf(fields, 'include parameters'), ...outer.params] };
    return { enclosing, lineage: await this.descend(enclosing, fields.without(['vars']), '') };
  }

  async #import(fields: Fields, invocation: Invocation, outer: Lineage): Promise<Block> {
    checkIncludeArguments(invocation);
    const action = actionName(invocation.action);
    const [loop] = loopKeys(fields);
    if (loop) {
      const hint = `use ${action.replace('import', 'include')}, which can be looped over`;
      throw parseError({
        code: 'looped-import',
        summary: `${action} cannot have a loop`,
        span: fields.keySpan(loop),
        hint,
      });
    }
    for (const key of NOT_IMPORTED.filter((key) => fields.has(key))) {
      const [summary, hint] = [`"${key}" has no effect on ${action}`, 'put it on the imported tasks'];
      this.context.report({ severity: 'warning', code: 'ignored-keyword', summary, span: fields.keySpan(key), hint });
    }
    const lineage = await this.descend(outer, fields.without(NOT_IMPORTED), 'import vars');
    const { span } = invocation;
    const args = new Map<Value, Value>();
    for (const [key, value] of invocation.args) args.set(key, await this.staticText({ value, span }, lineage));
    if (action === 'import_tasks') {
      return new Block(
        await this.file(findTaskFile({ value: includedFile(args, span), span }, lineage, this), lineage),
      );
    }
    const { request, isPublic } = roleRequest(args, span, fields.mapping('vars')?.dict ?? new Map());
    const opened = await openRole(request, lineage, this);
    this.play.addRole(opened.role, { isPublic: isPublic ?? !this.context.settings.privateRoleVars });
    const { block, handlers } = await opened.load();
    this.play.handlers.push(...handlers);
    return block;
  }
}
