import { valueError } from '../expect.ts';
import { ascii, repr, str } from '../repr.ts';
import { isDict, isList, type List, PyObject, type Value } from '../value.ts';
import { formatValue } from './spec.ts';

const FIELD = /\{\{|\}\}|\{((?:[^{}:![]|\[[^\]]*\])*)(?:!([^:{}]*))?(?::((?:[^{}]|\{[^{}]*\})*))?\}|[{}]/g;
const STEP = /\.([^.[]*)|\[([^\]]*)\]/g;
const CONVERSIONS = new Map([
  ['s', str],
  ['r', repr],
  ['a', ascii],
]);

/** Python's `str.format`. */
export function braceFormat(format: string, args: List, keywords: ReadonlyMap<Value, Value>): string {
  let automatic = 0;
  let numbered = false;

  const argument = (name: string) => {
    const isIndex = /^\d+$/.test(name);
    numbered ||= isIndex;
    const value = name === '' ? args[automatic++] : isIndex ? args[Number(name)] : keywords.get(name);
    if (numbered && automatic > 0) throw valueError('a format cannot mix {} with numbered fields');
    if (value === undefined) throw valueError(`the format has no argument for {${name}}`);
    return value;
  };

  const expand = (whole: string, field?: string, conversion?: string, spec = ''): string => {
    if (field === undefined) {
      if (whole.length === 2) return whole.charAt(0);
      throw valueError(`a single '${whole}' in a format must be doubled`);
    }
    const name = /^[^.[]*/.exec(field)?.[0] ?? '';
    const value = [...field.matchAll(STEP)].reduce(follow, argument(name));
    const convert = conversion === undefined ? undefined : CONVERSIONS.get(conversion);
    if (conversion !== undefined && !convert) throw valueError(`unknown conversion '!${conversion}'`);
    return formatValue(convert ? convert(value) : value, spec.replace(FIELD, expand));
  };

  return format.replace(FIELD, expand);
}

function follow(value: Value, [step, attribute, key = '']: RegExpMatchArray): Value {
  const index = /^\d+$/.test(key) ? Number(key) : key;
  let found: Value | undefined;
  if (attribute !== undefined && value instanceof PyObject) found = value.getAttribute?.(attribute);
  else if (isDict(value)) found = value.get(attribute ?? index);
  else if (typeof index === 'number') {
    found = isList(value) ? value[index] : typeof value === 'string' ? [...value][index] : undefined;
  }
  if (found === undefined) throw valueError(`the format asks for ${step}, which ${repr(value)} does not have`);
  return found;
}
