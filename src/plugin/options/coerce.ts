import { dumpJson, tryParseJson } from '../../formats/json/index.ts';
import { parsePythonLiteral } from '../../formats/literal.ts';
import { bytesToText } from '../../text/bytes.ts';
import { parseBoolean } from '../../values/boolean.ts';
import { str } from '../../values/repr.ts';
import { type Dict, Float, isDict, isInt, isList, type Value } from '../../values/value.ts';
import type { OptionTypes } from './spec.ts';

/** Ansible's conversion to each option type. Undefined means that the value is not one. */
export const COERCIONS: { readonly [Type in keyof OptionTypes]: (value: Value) => OptionTypes[Type] | undefined } = {
  str: toText,
  path: toText,
  bool: parseBoolean,
  int: toInteger,
  float: toNumber,
  bytes: (value) => toSize(value, 'B'),
  bits: (value) => toSize(value, 'b'),
  json: toJson,
  dict: toDict,
  list: toList,
  raw: (value) => value,
};

function toText(value: Value): string {
  if (typeof value === 'string') return value;
  if (value instanceof Uint8Array) return bytesToText(value);
  return value === null ? '' : str(value);
}

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

function toNumber(value: Value): number | undefined {
  if (value instanceof Float) return value.value;
  if (isInt(value) || typeof value === 'boolean') return Number(value);
  if (typeof value !== 'string') return undefined;
  const digits = value.trim().replace(/(?<=\d)_(?=\d)/g, '');
  return DECIMAL.test(digits) ? Number(digits) : undefined;
}

function toInteger(value: Value): number | undefined {
  const number = toNumber(value);
  return Number.isInteger(number) ? number : undefined;
}

const SIZE = /^(\d+(?:\.\d*)?|\.\d+)\s*([a-z]*)$/i;
const PREFIXES = ['', 'kilo', 'mega', 'giga', 'tera', 'peta', 'exa', 'zetta', 'yotta'];

/** "10M", "10MB" or "10 megabytes"; a prefix is a power of 1024. */
function toSize(value: Value, symbol: 'B' | 'b'): number | undefined {
  const [, amount, unit = ''] = SIZE.exec(toText(value).trim()) ?? [];
  if (amount === undefined) return undefined;
  const word = symbol === 'B' ? 'byte' : 'bit';
  const lower = unit.toLowerCase().replace(/(?<=byte|bit)s$/, '');
  const power = PREFIXES.findIndex((prefix) => {
    const letter = prefix.slice(0, 1);
    return (
      lower === letter || lower === prefix + word || (lower === `${letter}b` && (!letter || unit.endsWith(symbol)))
    );
  });
  return power < 0 ? undefined : Math.round(Number(amount) * 1024 ** power);
}

function toJson(value: Value): string | undefined {
  if (typeof value === 'string') return value.trim();
  return isList(value) || isDict(value) ? dumpJson(value) : undefined;
}

function toList(value: Value): Value[] | undefined {
  if (isList(value)) return value;
  if (typeof value === 'string') return value === '' ? [] : value.split(',');
  return isInt(value) || typeof value === 'boolean' || value instanceof Float ? [str(value)] : undefined;
}

function toDict(value: Value): Dict | undefined {
  if (typeof value !== 'string') return isDict(value) ? value : undefined;
  if (!value.startsWith('{')) return pairsToDict(value);
  const parsed = tryParseJson(value) ?? parsePythonLiteral(value);
  return isDict(parsed) ? parsed : undefined;
}

const FIELD = /(?:\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^, ])+/gs;
const QUOTING = /\\(.)|"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'/gs;

/** `a=1, b="x y"`: fields end at a comma or a space. */
function pairsToDict(text: string): Dict | undefined {
  const dict: Dict = new Map();
  for (const [field] of text.matchAll(FIELD)) {
    const pair = field.replace(QUOTING, (_, escaped, double, single) => escaped ?? withoutEscapes(double ?? single));
    const equals = pair.indexOf('=');
    if (equals < 0) return undefined;
    dict.set(pair.slice(0, equals), pair.slice(equals + 1));
  }
  return dict.size > 0 ? dict : undefined;
}

const withoutEscapes = (text: string) => text.replace(/\\(.)/gs, '$1');
