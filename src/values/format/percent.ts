import { memoize } from '../../helpers/memoize.ts';
import { textLength } from '../../text/strings.ts';
import { expectInt, expectNumber, valueError, wrongType } from '../expect.ts';
import { truncateToInt } from '../numbers.ts';
import { ascii, repr, str } from '../repr.ts';
import { Float, isDict, isInt, isList, type List, Tuple, type Value } from '../value.ts';
import { characterOf, type FormatSpec, formatFloat, formatInteger, formatText } from './spec.ts';

const DIRECTIVE = /%(?:\(([^()]*)\))?([-+ #0]*)(\*|\d+)?(?:\.(\*|\d*))?[hlL]?(.?)/gs;

interface Directive {
  readonly key?: string;
  readonly flags: string;
  readonly width: string;
  readonly precision?: string;
  readonly type: string;
}

const parseFormat = memoize((format: string) => {
  const parts: (string | Directive)[] = [];
  let end = 0;
  for (const { index, 0: whole, 1: key, 2: flags = '', 3: width = '0', 4: precision, 5: type = '' } of format.matchAll(
    DIRECTIVE,
  )) {
    parts.push(format.slice(end, index), whole === '%%' ? '%' : { key, flags, width, precision, type });
    end = index + whole.length;
  }
  return [...parts, format.slice(end)];
});

/** Python's `format % values`, where `values` is a tuple, a dict or a single value. */
export function percentFormat(format: string, values: Value): string {
  const queue: List = values instanceof Tuple ? values : [values];
  let used = 0;
  const next = () => {
    const value = queue[used++];
    if (value === undefined) throw valueError('not enough arguments for format string');
    return value;
  };
  const sizeOf = (written: string) => (written === '*' ? expectInt(next()) : Number(written));
  const expand = ({ key, flags, width, precision, type }: Directive) => {
    const spec = specOf(
      flags,
      sizeOf(width),
      precision === undefined ? precision : Math.max(0, sizeOf(precision)),
      type,
    );
    return convert(key === undefined ? next() : named(values, key), spec);
  };
  let text = '';
  for (const part of parseFormat(format)) text += typeof part === 'string' ? part : expand(part);
  // Python takes anything with keys or indexes for a mapping, which need not be used up.
  const isMapping = isDict(values) || (isList(values) && !(values instanceof Tuple));
  if (used < queue.length && !isMapping) {
    repr(queue); // an undefined value is the likelier mistake
    throw valueError('not all arguments converted during string formatting');
  }
  return text;
}

function named(values: Value, key: string): Value {
  if (!isDict(values)) throw wrongType('a dict for a format with names', values);
  const value = values.get(key);
  if (value === undefined) throw valueError(`the format names '${key}', which is not given`);
  return value;
}

function specOf(flags: string, width: number, precision: number | undefined, type: string): FormatSpec {
  const left = flags.includes('-') || width < 0;
  const zeros = !left && flags.includes('0') && !'srac'.includes(type);
  return {
    fill: zeros ? '0' : ' ',
    align: left ? '<' : zeros ? '=' : '>',
    sign: flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : undefined,
    alternate: flags.includes('#'),
    width: Math.abs(width),
    precision,
    type,
  };
}

function convert(value: Value, spec: FormatSpec): string {
  switch (spec.type) {
    case 's':
      return formatText(str(value), spec);
    case 'r':
      return formatText(repr(value), spec);
    case 'a':
      return formatText(ascii(value), spec);
    case 'c': {
      const isCharacter = typeof value === 'string' && textLength(value) === 1;
      return formatText(isCharacter ? value : characterOf(expectInt(value)), { ...spec, precision: undefined });
    }
    case 'd':
    case 'i':
    case 'u':
      return formatInteger(value instanceof Float ? truncateToInt(value.value) : integerOf(value), spec);
    case 'o':
    case 'x':
    case 'X':
      return formatInteger(integerOf(value), spec);
    default:
      if (/[eEfFgG]/.test(spec.type)) return formatFloat(expectNumber(value), spec);
      throw valueError(spec.type ? `unsupported format character '${spec.type}'` : 'incomplete format');
  }
}

const integerOf = (value: Value) => (isInt(value) ? value : expectInt(value));
