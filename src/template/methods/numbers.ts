import { valueError } from '../../values/expect.ts';
import { type Float, int, tuple } from '../../values/value.ts';
import { methodsOn, methodTable } from './method.ts';

const onInteger = methodsOn<number | bigint>();
const onFloat = methodsOn<Float>();

const binaryDigits = (integer: number | bigint) => integer.toString(2).replace(/^-|^0$/, '');

function integerRatio({ value }: Float) {
  if (!Number.isFinite(value)) throw valueError('only a finite number is a ratio');
  let [numerator, denominator] = [value, 1n];
  while (!Number.isInteger(numerator)) [numerator, denominator] = [numerator * 2, denominator * 2n];
  return tuple([int(BigInt(numerator)), int(denominator)]);
}

export const INTEGER_METHODS = methodTable({
  as_integer_ratio: onInteger({}, (integer) => tuple([integer, 1])),
  bit_count: onInteger({}, (integer) => binaryDigits(integer).replaceAll('0', '').length),
  bit_length: onInteger({}, (integer) => binaryDigits(integer).length),
  is_integer: onInteger({}, () => true),
});

export const FLOAT_METHODS = methodTable({
  as_integer_ratio: onFloat({}, integerRatio),
  is_integer: onFloat({}, ({ value }) => Number.isInteger(value)),
});
