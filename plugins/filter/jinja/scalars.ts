import {
  findProperty,
  fixedDigits,
  isInt,
  numeric,
  operate,
  parseFloatText,
  parseInteger,
  roundFloat,
  roundInteger,
  truncateToInt,
  Undefined,
  withoutMarkup,
} from 'fettle/internal';
import {
  anyValue,
  bytesToText,
  defineFilter,
  expectInt,
  expectNumber,
  expectString,
  Float,
  isTruthy,
  optional,
  PyTimeDelta,
  repr,
  type Value,
  valueError,
  wrongType,
} from 'fettle/plugin';

const asScalar = (value: Value) => (value instanceof Uint8Array ? bytesToText(value) : withoutMarkup(value));

/** Python's `float(value)`; undefined where it would raise. */
function toFloat(given: Value): number | undefined {
  const value = asScalar(given);
  const number = typeof value === 'string' ? parseFloatText(value) : numeric(value);
  return number === undefined ? number : Number(number);
}

function toInt(given: Value, base: number): number | bigint | undefined {
  const value = asScalar(given);
  const exact = isInt(value) ? value : typeof value === 'string' ? parseInteger(value, base) : undefined;
  if (exact !== undefined) return exact;
  const number = toFloat(value);
  return number !== undefined && Number.isFinite(number) ? truncateToInt(number) : undefined;
}

function round(value: Value, precision: number, method: string): Value {
  const number = expectNumber(value);
  if (method === 'common') {
    return value instanceof Float
      ? new Float(roundFloat(number, precision))
      : roundInteger(BigInt(isInt(value) ? value : number), precision);
  }
  if (method !== 'ceil' && method !== 'floor') throw valueError('the method must be common, ceil or floor');
  const scale = operate('**', 10, precision);
  const scaled = operate('*', value, scale);
  return operate('/', scaled instanceof Float ? truncateToInt(Math[method](scaled.value)) : scaled, scale);
}

const DECIMAL_UNITS = ['kB', 'MB', 'GB', 'TB', 'PB', 'EB', 'ZB', 'YB'];
const BINARY_UNITS = ['KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB', 'ZiB', 'YiB'];

function fileSize(value: Value, binary: boolean): string {
  const bytes = toFloat(value);
  if (bytes === undefined) throw valueError(`${repr(value)} is not a number`);
  const [base, units] = binary ? [1024, BINARY_UNITS] : [1000, DECIMAL_UNITS];
  if (bytes < base) return bytes === 1 ? '1 Byte' : `${truncateToInt(bytes)} Bytes`;
  let power = 0;
  while (power < units.length - 1 && bytes >= base ** (power + 2)) power++;
  return `${fixedDigits((base * bytes) / base ** (power + 2), 1)} ${units[power]}`;
}

const defaultFilter = defineFilter({
  doc: 'Another value in place of an undefined one; with `true`, also in place of an empty or false one.',
  acceptsUndefined: true,
  parameters: { default_value: optional(anyValue, ''), boolean: optional(isTruthy, false) },
  run: (value, args) => (value instanceof Undefined || (args.boolean && !isTruthy(value)) ? args.default_value : value),
});

export default {
  default: defaultFilter,
  d: defaultFilter,
  abs: defineFilter({
    doc: 'A number without its sign.',
    run(value) {
      if (value instanceof Float) return new Float(Math.abs(value.value));
      if (value instanceof PyTimeDelta) return value.microseconds < 0n ? new PyTimeDelta(-value.microseconds) : value;
      const number = numeric(value);
      if (number === undefined) throw wrongType('a number', value);
      return number < 0 ? -number : number;
    },
  }),
  attr: defineFilter({
    doc: 'A method or property by name. Unlike `a.b`, it never reads a key.',
    parameters: { name: expectString },
    run(value, { name }) {
      const property = findProperty(value, name);
      return property === undefined ? new Undefined(`the value has no attribute '${name}'`) : property;
    },
  }),
  filesizeformat: defineFilter({
    doc: 'A number of bytes as "13.2 MB".',
    parameters: { binary: optional(isTruthy, false) },
    run: (value, { binary }) => fileSize(value, binary),
  }),
  float: defineFilter({
    doc: 'The value as a float, or the default if it is not a number.',
    parameters: { default: optional(anyValue, new Float(0)) },
    run(value, args) {
      const number = toFloat(value);
      return number === undefined ? args.default : new Float(number);
    },
  }),
  int: defineFilter({
    doc: 'The value as an integer, or the default if it is not a number.',
    parameters: { default: optional(anyValue, 0), base: optional(anyValue, 10) },
    run: (value, args) => toInt(value, typeof args.base === 'number' ? args.base : -1) ?? args.default,
  }),
  round: defineFilter({
    doc: 'A number rounded to `precision` places: to the nearest (ties to even), up or down.',
    parameters: { precision: optional(expectInt, 0), method: optional(expectString, 'common') },
    run: (value, { precision, method }) => round(value, precision, method),
  }),
};
