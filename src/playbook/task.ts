import { ExitCode, type Span } from '../diagnostics/diagnostic.ts';
import { checkVariableName } from '../scopes/names.ts';
import { positionsOf } from '../values/positions.ts';
import { isDict, isList, type Value } from '../values/value.ts';
import { type Condition, type Fields, type Located, parseError, toCondition, writtenText } from './fields.ts';
import { actionName, type Invocation } from './invocation.ts';
import { checkKeywords, inheritKeywords, type Keywords } from './keywords.ts';
import type { Lineage } from './lineage.ts';

export interface Loop extends Located<Value> {
  /** The lookup plugin of a `with_<name>` loop. */
  readonly lookup?: string;
  readonly control: Keywords;
  readonly label?: Value;
  readonly breakWhen: readonly Condition[];
}

export interface TaskParts {
  readonly fields: Fields;
  readonly invocation: Invocation;
  readonly lineage: Lineage;
  /** For a dynamic include: what its tasks start from. Its own keywords are not among that. */
  readonly enclosing?: Lineage;
  /** A `flush_handlers` that `Play.compile` put in, and nobody wrote. */
  readonly isFlush?: boolean;
}

/** One task in one place. It holds what was written; what that means for a host is worked out when it runs. */
export class Task {
  readonly fields: Fields;
  readonly invocation: Invocation;
  readonly lineage: Lineage;
  readonly enclosing: Lineage;
  readonly isFlush: boolean;
  /** The action without `ansible.builtin.`. */
  readonly action: string;
  readonly name: Value | undefined;
  readonly register: string | undefined;
  /** When `register` is a mapping: each variable's expression. */
  readonly projections: ReadonlyMap<string, Condition>;
  /** Whether one of its expressions may read `_task`. */
  readonly usesTaskObject: boolean;
  readonly loop: Loop | undefined;
  readonly changedWhen: readonly Condition[];
  readonly failedWhen: readonly Condition[];
  readonly until: readonly Condition[];

  constructor({ fields, invocation, lineage, enclosing = lineage, isFlush = false }: TaskParts) {
    this.fields = fields;
    this.invocation = invocation;
    this.lineage = lineage;
    this.enclosing = enclosing;
    this.isFlush = isFlush;
    this.action = actionName(invocation.action);
    this.name = fields.get('name') || undefined;
    this.register = parseRegister(fields);
    this.loop = parseLoop(fields);
    this.changedWhen = fields.conditions('changed_when');
    this.failedWhen = fields.conditions('failed_when');
    this.until = fields.conditions('until');
    this.projections = parseProjections(fields);
    const conditions = [lineage.when, this.changedWhen, this.failedWhen, this.until, this.loop?.breakWhen ?? []];
    this.usesTaskObject = this.projections.size > 0 || conditions.some((list) => list.some(namesTaskObject));
  }

  /** The same in every run of the playbook. */
  get id(): string {
    return this.lineage.id;
  }

  get span(): Span | undefined {
    return this.fields.span;
  }

  get isInclude(): boolean {
    return this.action === 'include_tasks' || this.action === 'include_role';
  }

  /** Whether it is shown and counted only when it fails or is skipped. */
  get isQuiet(): boolean {
    return false;
  }

  /** The same task in another place. */
  relocated(change: (lineage: Lineage) => Lineage): this {
    const lineage = change(this.lineage);
    const enclosing = this.enclosing === this.lineage ? lineage : change(this.enclosing);
    return new (this.constructor as new (parts: TaskParts) => this)({ ...this, lineage, enclosing });
  }

  get writtenName(): string | undefined {
    return this.name === undefined ? undefined : writtenText(this.name);
  }

  /** Its name for people, given its rendered `name` if it has one. */
  title(name = this.writtenName): string {
    const { action, args } = this.invocation;
    if (name === undefined && this.action === 'include_role') {
      return `${writtenText(action)} : ${writtenText(args.get('name') ?? args.get('role') ?? '')}`;
    }
    const own = name ?? writtenText(action);
    const { role } = this.lineage;
    return role && this.action !== 'include_role' ? `${role.name} : ${own}` : own;
  }
}

/** A task that runs when it has been notified, or one that such a task included. */
export class Handler extends Task {
  /** The same for handlers that follow each other in one list or `block`. */
  row = Symbol();

  /** As written: a topic is never rendered. */
  get listen(): string[] {
    return this.fields.oneOrMore('listen').map(({ value }) => writtenText(value));
  }
}

function parseRegister(fields: Fields): string | undefined {
  const { value, span } = fields.located('register');
  if (value === null || isDict(value)) return undefined;
  checkVariableName(value, span, ExitCode.parseError);
  return value;
}

const NO_PROJECTIONS: ReadonlyMap<string, Condition> = new Map();

function parseProjections(fields: Fields): ReadonlyMap<string, Condition> {
  const { value: mapping, span: whole } = fields.located('register');
  if (!isDict(mapping)) return NO_PROJECTIONS;
  const entries = Array.from(mapping, ([name, source]) => {
    const span = positionsOf(mapping)?.valueSpan(name) ?? whole;
    checkVariableName(name, span, ExitCode.parseError);
    if (name === '_task') throw parseError({ code: 'reserved-name', summary: '_task cannot be registered', span });
    if (source === null || isList(source) || isDict(source)) {
      const hint = 'write one without braces, such as _task.result.stdout';
      throw parseError({ code: 'wrong-shape', summary: `register needs an expression for "${name}"`, span, hint });
    }
    return [name, toCondition(source, span)] as const;
  });
  return new Map(entries);
}

const namesTaskObject = (condition: Condition) => typeof condition !== 'boolean' && /\b_task\b/.test(condition.source);

export const loopKeys = (fields: Fields): string[] =>
  fields.keys().filter((key) => key.startsWith('with_') || (key === 'loop' && fields.get(key) !== undefined));

function parseLoop(fields: Fields): Loop | undefined {
  const [key, second] = loopKeys(fields);
  const control = fields.mapping('loop_control');
  if (control) checkKeywords('loop_control', control);
  if (key === undefined) return undefined;
  if (second !== undefined) {
    const summary = `a task has one loop, but this one has ${key} and ${second}`;
    throw parseError({
      code: 'two-loops',
      summary,
      span: fields.keySpan(second),
      hint: 'combine them with the product filter',
    });
  }
  if (fields.get(key) === undefined) {
    throw parseError({
      code: 'empty-loop',
      summary: `${key} needs a value`,
      span: fields.keySpan(key),
      hint: 'an empty list is []',
    });
  }
  return {
    ...fields.located(key),
    lookup: key === 'loop' ? undefined : key.slice('with_'.length),
    control: control ? inheritKeywords({}, control) : {},
    label: control?.get('label') === '' ? undefined : control?.get('label'),
    breakWhen: control?.conditions('break_when') ?? [],
  };
}
