// Values as JSON that keeps their types. Every object in it is a tag with its content; fettle_values.py is the other side.

import { FettleError } from '../diagnostics/diagnostic.ts';
import { MAX_NESTING } from '../diagnostics/limits.ts';
import { OMIT, Undefined } from '../template/model/undefined.ts';
import { PyDate, PyDateTime } from '../values/dates/datetime.ts';
import { PyTimeDelta } from '../values/dates/timedelta.ts';
import { sourceText, Template, Vaulted } from '../values/deferred.ts';
import { valueError } from '../values/expect.ts';
import { str } from '../values/repr.ts';
import {
  type Dict,
  int,
  isDict,
  isInt,
  isList,
  type List,
  PyObject,
  Tuple,
  tuple,
  type Value,
} from '../values/value.ts';
import { Walk } from '../values/walk.ts';
import { Withheld } from '../values/withheld.ts';

const tagged = (name: string, content: Value): Dict => new Map([[name, content]]);

export function tag(value: Value, depth = 0, walk = new Walk()): Value {
  walk.visit(1);
  // Before 2.19, Ansible renders any text that is not marked.
  if (typeof value === 'string' && /\{[{%#]/.test(value)) return tagged('text', value);
  if (typeof value !== 'object' || value === null) return value;
  if (depth > MAX_NESTING) throw valueError(`the data is nested more than ${MAX_NESTING} deep`);
  if (value instanceof Uint8Array) return tagged('bytes', Buffer.from(value).toString('base64'));
  if (value instanceof PyObject) return tagObject(value, depth);
  if (isDict(value)) {
    const pairs = Array.from(value.keys(), (key) => [
      tag(key, depth + 1, walk),
      tagItem(() => value.get(key), depth, walk),
    ]);
    return tagged(
      'dict',
      pairs.filter((pair): pair is List => pair[1] !== undefined),
    );
  }
  if (!isList(value)) return value;
  const items = Array.from(value.keys(), (index) => tagItem(() => value[index], depth, walk)).filter(
    (item) => item !== undefined,
  );
  return value instanceof Tuple ? tagged('tuple', items) : items;
}

/** Reading an item may render it. One that cannot be rendered must harm only a plugin that uses it. */
function tagItem(read: () => Value | undefined, depth: number, walk: Walk): Value | undefined {
  let item: Value | undefined;
  try {
    item = read();
  } catch (error) {
    if (error instanceof FettleError) return tagged('undefined', error.message);
    throw error;
  }
  return item === undefined || item === OMIT ? undefined : tag(item, depth + 1, walk);
}

function tagObject(object: PyObject, depth: number): Value {
  if (object instanceof Undefined || object instanceof Withheld) return tagged('undefined', object.problem.summary);
  if (object instanceof Template) return tagged('template', object.source);
  if (object instanceof PyTimeDelta) return tagged('timedelta', int(object.microseconds));
  if (object instanceof PyDate) return tagged('date', [object.moment.year, object.moment.month, object.moment.day]);
  if (object instanceof PyDateTime) {
    const { year, month, day, hour, minute, second, microsecond, offset = null } = object.moment;
    return tagged('datetime', [year, month, day, hour, minute, second, microsecond, offset]);
  }
  return object.toData ? tag(object.toData(), depth + 1) : str(object);
}

/** A copy with lazy parts read and `!vault` values opened, now. What cannot be had is undefined. */
export function resolved(value: Value, vaults: { decrypt(value: Vaulted): string }, walk = new Walk()): Value {
  walk.visit(1);
  const item = (read: () => Value | undefined): Value => {
    try {
      return resolved(read() ?? null, vaults, walk);
    } catch (error) {
      if (error instanceof FettleError) return new Undefined(error.message);
      throw error;
    }
  };
  if (value instanceof Vaulted) return vaults.decrypt(value);
  if (isDict(value)) return new Map(Array.from(value.keys(), (key) => [key, item(() => value.get(key))]));
  if (!isList(value) || value instanceof Tuple) return value;
  return Array.from(value.keys(), (index) => item(() => value[index]));
}

export function untag(value: Value): Value {
  if (isList(value)) return value.map(untag);
  if (!isDict(value)) return value;
  const [[name, content] = []] = value;
  if (name === 'bytes') return Buffer.from(str(content ?? ''), 'base64');
  if (name === 'template') return sourceText(str(content ?? ''));
  if (isInt(content)) return new PyTimeDelta(BigInt(content));
  const items = isList(content) ? content.map(untag) : [];
  if (name === 'tuple') return tuple(items);
  if (name === 'dict') return new Map(items.filter(isList).map(([key = null, item = null]) => [key, item]));
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0, microsecond = 0, offset] = items.filter(
    (item) => typeof item === 'number',
  );
  if (name === 'date') return new PyDate({ year, month, day });
  return new PyDateTime({ year, month, day, hour, minute, second, microsecond, offset });
}
