import { Deferred } from '../values/deferred.ts';
import { isDict, isList, type Value } from '../values/value.ts';
import { type Fields, wrongShape } from './fields.ts';

// A list or a mapping where text belongs comes from a slip in the YAML, and must not be taken for its own spelling.

const TEXT = ['name', 'delegate_to'];
const LISTS_OF_TEXT = ['collections', 'listen'];

const isNested = (value: Value) => isList(value) || isDict(value);

export function checkShapes(fields: Fields): void {
  for (const key of TEXT) {
    if (isNested(fields.get(key) ?? null))
      throw wrongShape(`"${key}"`, 'text', fields.located(key), 'put it in quotes');
  }
  for (const key of LISTS_OF_TEXT) if (fields.has(key)) checkListOfText(fields, key);
  if (!fields.has('module_defaults')) return;
  const odd = fields.oneOrMore('module_defaults').find(({ value }) => !isDict(value) && !(value instanceof Deferred));
  if (odd) throw wrongShape('"module_defaults"', "a mapping of modules' names", odd);
}

export function checkListOfText(fields: Fields, key: string): void {
  const odd = fields.oneOrMore(key).find(({ value }) => isNested(value));
  if (odd) throw wrongShape(`each entry of "${key}"`, 'text', odd);
}
