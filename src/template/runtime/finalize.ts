import { bytesToText } from '../../text/bytes.ts';
import { valueError } from '../../values/expect.ts';
import { LazyDict } from '../../values/lazy-dict.ts';
import { isNamedTuple } from '../../values/named-tuple.ts';
import { str } from '../../values/repr.ts';
import { keepTemplateKeys } from '../../values/template-keys.ts';
import { type Dict, isDict, isList, type List, PyObject, Tuple, type Value } from '../../values/value.ts';
import { Walk } from '../../values/walk.ts';
import { Builtin } from '../methods/method.ts';
import { BLANK, OMIT, Undefined } from '../model/undefined.ts';
import { withoutMarkup } from '../objects/markup.ts';
import { Range } from '../objects/range.ts';
import { enter, leave } from './budget.ts';
import { isLazyList } from './lazy.ts';

/** Turns an object into what stands for it. Undefined drops it. */
export type Settle = (object: PyObject) => Value | undefined;

/** Plain lists and dicts all the way down. One that is plain already is returned as it is. */
export function finalize(value: Value, convert: Settle, walk?: Walk): Value | undefined {
  if (typeof value === 'string') walk?.visitText(value);
  if (typeof value !== 'object') return value;
  if (value instanceof PyObject) return convert(value);
  if (!isList(value) && !isDict(value)) return value;
  enter();
  try {
    return isList(value) ? finalizeList(value, convert, walk) : finalizeDict(value, convert, walk);
  } finally {
    leave();
  }
}

function finalizeList(list: List, convert: Settle, walk = new Walk(list)): List {
  walk.visit(list.length);
  if (convert === printable && list instanceof Tuple && isNamedTuple(list)) return list;
  let copy: List | undefined = list instanceof Tuple || isLazyList(list) ? [] : undefined;
  for (let index = 0; index < list.length; index++) {
    const item = list[index] ?? null;
    const final = finalize(item, convert, walk);
    if (final !== item) copy ??= list.slice(0, index);
    if (final !== undefined) copy?.push(final);
  }
  return copy ?? list;
}

function finalizeDict(dict: Dict, convert: Settle, walk = new Walk(dict)): Dict {
  let copy: Dict | undefined = dict instanceof LazyDict ? new Map(dict) : undefined;
  for (const [key, item] of dict) {
    if (key instanceof Undefined) key.fail();
    walk.visit(1);
    const final = finalize(item, convert, walk);
    if (final === item) continue;
    copy ??= new Map(dict);
    if (final === undefined) copy.delete(key);
    else copy.set(key, final);
  }
  return copy ? keepTemplateKeys(copy, dict) : dict;
}

/** What only a template can hold: a macro, a loop, a namespace. */
export abstract class TemplateObject extends PyObject {}

/** An object as a task's argument or a stored variable. */
export function storable(object: PyObject): Value | undefined {
  if (object === OMIT) return undefined;
  if (object === BLANK) return '';
  if (object instanceof Undefined) return object.fail();
  if (object instanceof Range) return object.toData();
  if (object instanceof Builtin) {
    const hint = `call it with ${object.name}(), or write ['${object.name}'] for a key of that name`;
    throw valueError(`the result is the method '${object.name}', not a value`, hint);
  }
  if (object instanceof TemplateObject) throw valueError(`a ${object.typeName} cannot be the result of a template`);
  return withoutMarkup(object);
}

function printable(object: PyObject): Value | undefined {
  return object === OMIT ? undefined : object;
}

/** A value as `{{ }}` writes it among other text. Unlike `str`, it shows tuples as lists and leaves out `omit`. */
export function display(value: Value): string {
  if (value === null) return '';
  if (typeof value !== 'object') return str(value);
  if (value instanceof Uint8Array) return bytesToText(value);
  const final = finalize(value, printable);
  return final === undefined ? '' : str(final);
}
