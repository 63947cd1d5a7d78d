import { checkCharacters, checkIntegerBits, checkItems, repeatText } from '../../diagnostics/template-limits.ts';
import { numeric } from '../compare.ts';
import { valueError } from '../expect.ts';
import { percentFormat } from '../format/percent.ts';
import { ratioToFloat } from '../numbers.ts';
import { Float, int, isList, type List, PyObject, Tuple, tuple, typeName, type Value } from '../value.ts';
import { exactPow } from './exact-math.ts';

export type Operator = '+' | '-' | '*' | '/' | '//' | '%' | '**';

interface NumberOperation {
  float(a: number, b: number): number;
  /** Absent when the result is always a float. */
  exact?(a: bigint, b: bigint): bigint;
}

function floatModulo(a: number, b: number): number {
  const remainder = a % b;
  if (remainder === 0) return b < 0 ? -0 : 0;
  return remainder < 0 !== b < 0 ? remainder + b : remainder;
}

function floatFloorDivide(a: number, b: number): number {
  const remainder = a % b;
  const quotient = (a - remainder) / b - Number(remainder !== 0 && remainder < 0 !== b < 0);
  // The quotient is whole but for rounding error. A half goes down.
  return quotient === 0 ? 0 * (a / b) : Math.floor(quotient) + Number(quotient - Math.floor(quotient) > 0.5);
}

function floatPower(a: number, b: number): number {
  if (a === 0 && b < 0) throw valueError('zero cannot be raised to a negative power');
  const power = exactPow(a, b);
  if (Number.isFinite(power) || !Number.isFinite(a) || !Number.isFinite(b)) return power;
  throw valueError(Number.isNaN(power) ? 'the result is a complex number' : 'the result is too large for a float');
}

const bitsOf = (integer: bigint) => integer.toString(16).length * 4;
const exactModulo = (a: bigint, b: bigint) => ((a % b) + b) % b;

function exactProduct(a: bigint, b: bigint): bigint {
  checkIntegerBits(bitsOf(a) + bitsOf(b));
  return a * b;
}

function exactPower(a: bigint, b: bigint): bigint {
  if (a > 1n || a < -1n) checkIntegerBits(Math.min(bitsOf(a), Math.log2(Math.abs(Number(a)))) * Number(b));
  return a ** b;
}

const NUMBER_OPERATIONS: Readonly<Record<Operator, NumberOperation>> = {
  '+': { float: (a, b) => a + b, exact: (a, b) => a + b },
  '-': { float: (a, b) => a - b, exact: (a, b) => a - b },
  '*': { float: (a, b) => a * b, exact: exactProduct },
  '/': { float: (a, b) => a / b },
  '//': { float: floatFloorDivide, exact: (a, b) => (a - exactModulo(a, b)) / b },
  '%': { float: floatModulo, exact: exactModulo },
  '**': { float: floatPower, exact: exactPower },
};

/** Python's binary arithmetic, on numbers, text and lists. */
export function operate(operator: Operator, left: Value, right: Value): Value {
  const a = numeric(left);
  const b = numeric(right);
  if (a !== undefined && b !== undefined) {
    return calculate(operator, a, b, left instanceof Float || right instanceof Float);
  }
  const result = operateOnObjects(operator, left, right) ?? operateOnSequences(operator, left, right);
  if (result !== undefined) return result;
  const hint = [a, b].some((number) => number !== undefined) && [left, right].some((side) => typeof side === 'string');
  throw valueError(
    `unsupported operand type(s) for ${operator}: '${typeName(left)}' and '${typeName(right)}'`,
    hint ? 'turn text into a number with `| int`, or join the two as text with `~`' : undefined,
  );
}

/** `operate('+', ...)`, quicker for what templates add most. */
export function add(left: Value, right: Value): Value {
  if (typeof left === 'string' && typeof right === 'string') return joinText(left, right);
  const sum = typeof left === 'number' && typeof right === 'number' ? left + right : Number.NaN;
  return Number.isSafeInteger(sum) ? sum : operate('+', left, right);
}

/** Python's `sum`, which since 3.12 makes up for the rounding of each float that it adds to a float. */
export function sumOf(items: List, start: Value = 0): Value {
  let [total, lost] = [start, 0];
  for (const item of items) {
    if (total instanceof Float && item instanceof Float) {
      const [large, small] = Math.abs(total.value) >= Math.abs(item.value) ? [total, item] : [item, total];
      lost += large.value - (large.value + small.value) + small.value;
    }
    total = add(total, item);
  }
  return total instanceof Float && lost !== 0 && Number.isFinite(lost) ? new Float(total.value + lost) : total;
}

function calculate(operator: Operator, a: number | bigint, b: number | bigint, isFloat: boolean): Value {
  if (b === 0 && (operator === '/' || operator === '//' || operator === '%')) throw valueError('division by zero');
  if (operator === '/' && !isFloat && (typeof a === 'bigint' || typeof b === 'bigint')) {
    return new Float(ratioToFloat(BigInt(a), BigInt(b)));
  }
  const { float, exact } = NUMBER_OPERATIONS[operator];
  if (isFloat || !exact || (operator === '**' && b < 0)) return new Float(float(toFloat(a), toFloat(b)));
  if (typeof a === 'number' && typeof b === 'number' && operator !== '**') {
    const quick = float(a, b) + 0; // adding zero turns -0 into 0
    if (Number.isSafeInteger(quick)) return quick;
  }
  return int(exact(BigInt(a), BigInt(b)));
}

function toFloat(number: number | bigint): number {
  const float = Number(number);
  if (typeof number === 'bigint' && !Number.isFinite(float)) throw valueError('the integer is too large for a float');
  return float;
}

function operateOnObjects(operator: Operator, left: Value, right: Value): Value | undefined {
  if (operator === '%' && typeof left === 'string') return percentFormat(left, right);
  const result = left instanceof PyObject ? left.operate?.(operator, right, false) : undefined;
  return result ?? (right instanceof PyObject ? right.operate?.(operator, left, true) : undefined);
}

function operateOnSequences(operator: Operator, left: Value, right: Value): Value | undefined {
  if (operator === '*') return repeat(left, right) ?? repeat(right, left);
  if (operator !== '+') return undefined;
  if (typeof left === 'string' && typeof right === 'string') return joinText(left, right);
  if (left instanceof Uint8Array && right instanceof Uint8Array) return Buffer.concat([left, right]);
  if (!isList(left) || !isList(right) || left instanceof Tuple !== right instanceof Tuple) return undefined;
  checkItems(left.length + right.length);
  return sameKind(left, left.concat(right));
}

export function joinText(left: string, right: string): string {
  checkCharacters(left.length + right.length);
  return left + right;
}

function repeat(sequence: Value, times: Value): Value | undefined {
  if (times instanceof Float || numeric(times) === undefined) return undefined;
  const count = Math.max(0, Number(times));
  if (typeof sequence === 'string') return repeatText(sequence, count);
  if (!isList(sequence)) return undefined;
  const length = sequence.length * count;
  checkItems(length);
  return sameKind(
    sequence,
    Array.from({ length }, (_, index) => sequence[index % sequence.length] ?? null),
  );
}

/** `items`, as a tuple if `model` is one. */
export const sameKind = (model: List, items: List): List => (model instanceof Tuple ? tuple(items) : items);

/** Python's unary `-` and `+`. */
export function applySign(sign: '-' | '+', value: Value): Value {
  if (value instanceof Float) return sign === '-' ? new Float(-value.value) : value;
  const number = numeric(value);
  if (number !== undefined) return sign === '-' ? operate('-', 0, number) : number;
  const scaled =
    value instanceof PyObject && value.text === undefined && value.operate?.('*', sign === '-' ? -1 : 1, false);
  if (scaled) return scaled;
  throw valueError(`bad operand type for unary ${sign}: '${typeName(value)}'`);
}
