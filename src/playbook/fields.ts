import { ExitCode, FettleError, type Problem, type Span } from '../diagnostics/diagnostic.ts';
import { Deferred, Expression } from '../values/deferred.ts';
import { type Positions, positionsOf } from '../values/positions.ts';
import { str } from '../values/repr.ts';
import { type Dict, isDict, isList, type List, typeName, type Value } from '../values/value.ts';

export type Condition = boolean | Expression;

export interface Located<T> {
  readonly value: T;
  readonly span: Span | undefined;
}

export const parseError = (problem: Problem) => new FettleError(problem, ExitCode.parseError);

/** A scalar as its author wrote it, with any template left as text. */
export const writtenText = (value: Value): string => (value instanceof Deferred ? value.source : str(value));

export function toCondition(value: Value, span?: Span): Condition {
  if (typeof value === 'boolean') return value;
  return new Expression(writtenText(value), value instanceof Deferred ? value.span : span);
}

export function locatedItems(list: List, fallback?: Span): Located<Value>[] {
  const positions = positionsOf(list);
  return list.map((value, index) => ({ value, span: positions?.valueSpan(index) ?? fallback }));
}

const KINDS: Record<string, string> = { dict: 'a mapping', list: 'a list', str: 'text', NoneType: 'empty' };

export function wrongShape(
  what: string,
  expected: string,
  { value, span }: Located<Value>,
  hint?: string,
): FettleError {
  const found = KINDS[typeName(value)] ?? writtenText(value);
  return parseError({ code: 'wrong-shape', summary: `${what} must be ${expected}, but it is ${found}`, span, hint });
}

/** The keys of one play, block, task or role entry, each with its place in the source. */
export class Fields {
  readonly span: Span | undefined;
  #keys: readonly string[] | undefined;

  constructor(
    readonly dict: Dict,
    fallback?: Span,
    private readonly positions: Positions | undefined = positionsOf(dict),
  ) {
    this.span = positions?.span ?? fallback;
  }

  static of(what: string, entry: Located<Value>, hint?: string): Fields {
    if (!isDict(entry.value)) throw wrongShape(what, 'a mapping', entry, hint);
    return new Fields(entry.value, entry.span);
  }

  keys(): readonly string[] {
    this.#keys ??= [...this.dict.keys()].map(writtenText);
    return this.#keys;
  }

  has(key: string): boolean {
    return this.dict.has(key);
  }

  /** Undefined also for a key with no value, which Ansible treats as not set. */
  get(key: string): Value | undefined {
    return this.dict.get(key) ?? undefined;
  }

  located(key: string): Located<Value> {
    return { value: this.get(key) ?? null, span: this.positions?.valueSpan(key) ?? this.span };
  }

  keySpan(key: string): Span | undefined {
    return this.positions?.keySpan(key) ?? this.span;
  }

  /** The same place with other entries; a value of undefined removes one. */
  with(changes: Iterable<readonly [string, Value | undefined]>): Fields {
    const dict = new Map(this.dict);
    for (const [key, value] of changes) {
      if (value === undefined) dict.delete(key);
      else dict.set(key, value);
    }
    return new Fields(dict, this.span, this.positions);
  }

  without(keys: readonly string[]): Fields {
    return keys.some((key) => this.has(key)) ? this.with(keys.map((key) => [key, undefined])) : this;
  }

  list(key: string): Located<Value>[] {
    const entry = this.located(key);
    if (entry.value === null) return [];
    if (!isList(entry.value)) throw wrongShape(`"${key}"`, 'a list', entry, 'start each entry with "- "');
    return locatedItems(entry.value, entry.span);
  }

  /** A list, where a single value stands for a list of one. */
  oneOrMore(key: string): Located<Value>[] {
    if (!this.has(key)) return [];
    const entry = this.located(key);
    const entries = isList(entry.value) ? locatedItems(entry.value, entry.span) : [entry];
    return entries.filter(({ value }) => value !== null);
  }

  mapping(key: string): Fields | undefined {
    return this.get(key) === undefined ? undefined : Fields.of(`"${key}"`, this.located(key));
  }

  conditions(key: string): Condition[] {
    return this.oneOrMore(key).map((entry) => {
      if (!isDict(entry.value)) return toCondition(entry.value, entry.span);
      throw wrongShape(`each "${key}"`, 'an expression', entry, 'it holds ": ", so put the whole expression in quotes');
    });
  }
}
