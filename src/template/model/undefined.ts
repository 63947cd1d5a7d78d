import { FettleError, type Problem } from '../../diagnostics/diagnostic.ts';
import { expectDict, toList } from '../../values/expect.ts';
import { isHostView } from '../../values/lazy-dict.ts';
import { type Dict, type List, PyObject, type Value } from '../../values/value.ts';

/**
 * What a missing variable, key or item evaluates to. It can be passed around, tested and given a default; any other
 * use throws its UndefinedError, even asking for its type, so code that does not expect one still reports it well.
 */
export class Undefined extends PyObject {
  #problem: Problem | undefined;

  /** A function puts off the work of describing a problem that will most likely meet a `default`. */
  constructor(private readonly reason: string | (() => Omit<Problem, 'code'>)) {
    super();
  }

  get problem(): Problem {
    const { reason } = this;
    this.#problem ??= { code: 'undefined-variable', ...(typeof reason === 'string' ? { summary: reason } : reason()) };
    return this.#problem;
  }

  fail(): never {
    throw new UndefinedError(this);
  }

  get typeName(): string {
    return this.fail();
  }

  repr(): never {
    return this.fail();
  }

  override getAttribute(): this {
    return this;
  }

  override isTruthy(): never {
    return this.fail();
  }

  override equals(): never {
    return this.fail();
  }

  override iterate(): never {
    return this.fail();
  }

  override toData(): never {
    return this.fail();
  }
}

/** Thrown inside a filter, test or lookup, it makes that call's result undefined. */
export class UndefinedError extends FettleError {
  constructor(readonly value: Undefined) {
    super({ code: 'undefined-variable', summary: '' });
    // Most are caught for a `default`, and describing one means a search for a name like the missing one.
    Object.defineProperties(this, {
      diagnostic: { get: () => ({ ...value.problem, severity: 'error' }) },
      message: { get: () => value.problem.summary },
    });
  }

  override get code(): string {
    return 'undefined-variable';
  }
}

class Omitted extends PyObject {
  readonly typeName = '_OmitType';

  repr(): string {
    return '<<Omit>>';
  }
}

/** The value of `omit`. Rendering drops it from lists and dicts. */
export const OMIT: PyObject = new Omitted();

class Blank extends PyObject {
  readonly typeName = 'Undefined';

  repr(): string {
    return 'Undefined';
  }

  override str(): string {
    return '';
  }

  override iterate(): Iterable<never> {
    return [];
  }

  override length(): number {
    return 0;
  }
}

/** The value of `a if b` when `b` is false: not defined, and yet it can be used as if it were empty. */
export const BLANK: PyObject = new Blank();

export const isDefined = (value: Value): boolean => !(value instanceof Undefined) && value !== BLANK;

export function isUndefinedVariable(error: unknown): error is FettleError {
  return error instanceof FettleError && error.code === 'undefined-variable';
}

/** `toList` for a filter that reads every item: as in Ansible, one that is undefined makes the result undefined. */
export function definedItems(value: Value): List {
  const items = toList(value);
  for (const item of items) if (item instanceof Undefined) item.fail();
  return items;
}

/** The same as `definedItems`, for the values of a dict. */
export function definedEntries(value: Value): Dict {
  const dict = expectDict(value);
  if (isHostView(dict)) return dict;
  for (const item of dict.values()) if (item instanceof Undefined) item.fail();
  return dict;
}
