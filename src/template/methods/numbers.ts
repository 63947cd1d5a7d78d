import { checkIntegerBits } from '../../diagnostics/template-limits.ts';
import { isTruthy } from '../../values/compare.ts';
import { expectInt, toList, valueError } from '../../values/expect.ts';
import { floatToRatio } from '../../values/numbers.ts';
import { reprFloat } from '../../values/repr.ts';
import { Float, int, tuple, type Value } from '../../values/value.ts';
import { optional } from '../model/parameters.ts';
import { bindMethod, methodsOn, methodTable } from './method.ts';

const onInteger = methodsOn<number | bigint>();
const onFloat = methodsOn<Float>();

const binaryDigits = (integer: number | bigint) => integer.toString(2).replace(/^-|^0$/, '');

function integerRatio({ value }: Float) {
  if (!Number.isFinite(value)) throw valueError('only a finite number is a ratio');
  return tuple(floatToRatio(value).map(int));
}

function isLittleEndian(order: Value): boolean {
  if (order !== 'big' && order !== 'little') throw valueError("it must be 'big' or 'little'");
  return order === 'little';
}

const byteLayout = { byteorder: optional(isLittleEndian, false), signed: optional(isTruthy, false) };

const toBytes = onInteger(
  { length: optional(expectInt, 1), ...byteLayout },
  (integer, { length, byteorder, signed }) => {
    const [whole, bits] = [BigInt(integer), 8 * length];
    checkIntegerBits(bits);
    if (length < 0 || (signed ? BigInt.asIntN : BigInt.asUintN)(bits, whole) !== whole)
      throw valueError(`${whole} does not fit in ${length} byte(s)`);
    const bytes = Buffer.from(
      BigInt.asUintN(bits, whole)
        .toString(16)
        .padStart(2 * length, '0'),
      'hex',
    );
    return byteorder ? bytes.reverse() : bytes;
  },
);

const fromBytes = onInteger({ bytes: toList, ...byteLayout }, (_, { bytes, byteorder, signed }) => {
  checkIntegerBits(8 * bytes.length);
  const digits = Buffer.from((byteorder ? bytes.toReversed() : bytes).map(expectInt)).toString('hex');
  return int((signed ? BigInt.asIntN : BigInt.asUintN)(8 * bytes.length, BigInt(`0x0${digits}`)));
});

function floatHex({ value }: Float): string {
  if (!Number.isFinite(value)) return reprFloat(value);
  const bytes = Buffer.alloc(8);
  bytes.writeDoubleBE(Math.abs(value));
  const [sign, biased] = [value < 0 || Object.is(value, -0) ? '-' : '', bytes.readUInt16BE() >> 4];
  if (value === 0) return `${sign}0x0.0p+0`;
  const exponent = Math.max(biased, 1) - 1023;
  return `${sign}0x${Math.min(biased, 1)}.${bytes.toString('hex').slice(3)}p${exponent < 0 ? '' : '+'}${exponent}`;
}

const INTEGER_METHODS = methodTable({
  from_bytes: fromBytes,
  to_bytes: toBytes,
  as_integer_ratio: onInteger({}, (integer) => tuple([integer, 1])),
  bit_count: onInteger({}, (integer) => binaryDigits(integer).replaceAll('0', '').length),
  bit_length: onInteger({}, (integer) => binaryDigits(integer).length),
  is_integer: onInteger({}, () => true),
});

const FLOAT_METHODS = methodTable({
  as_integer_ratio: onFloat({}, integerRatio),
  hex: onFloat({}, floatHex),
  is_integer: onFloat({}, ({ value }) => Number.isInteger(value)),
});

export function numberProperty(number: number | bigint | Float, name: string): Value | undefined {
  if (name === 'real') return number;
  if (number instanceof Float) return name === 'imag' ? new Float(0) : bindMethod(FLOAT_METHODS, number, name);
  if (name === 'numerator') return number;
  return name === 'imag' ? 0 : name === 'denominator' ? 1 : bindMethod(INTEGER_METHODS, number, name);
}
