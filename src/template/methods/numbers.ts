import { valueError } from '../../values/expect.ts';
import { floatToRatio } from '../../values/numbers.ts';
import { Float, int, tuple, type Value } from '../../values/value.ts';
import { bindMethod, methodsOn, methodTable } from './method.ts';

const onInteger = methodsOn<number | bigint>();
const onFloat = methodsOn<Float>();

const binaryDigits = (integer: number | bigint) => integer.toString(2).replace(/^-|^0$/, '');

function integerRatio({ value }: Float) {
  if (!Number.isFinite(value)) throw valueError('only a finite number is a ratio');
  return tuple(floatToRatio(value).map(int));
}

const INTEGER_METHODS = methodTable({
  as_integer_ratio: onInteger({}, (integer) => tuple([integer, 1])),
  bit_count: onInteger({}, (integer) => binaryDigits(integer).replaceAll('0', '').length),
  bit_length: onInteger({}, (integer) => binaryDigits(integer).length),
  is_integer: onInteger({}, () => true),
});

const FLOAT_METHODS = methodTable({
  as_integer_ratio: onFloat({}, integerRatio),
  is_integer: onFloat({}, ({ value }) => Number.isInteger(value)),
});

export function numberProperty(number: number | bigint | Float, name: string): Value | undefined {
  if (name === 'real') return number;
  if (number instanceof Float) return name === 'imag' ? new Float(0) : bindMethod(FLOAT_METHODS, number, name);
  if (name === 'numerator') return number;
  return name === 'imag' ? 0 : name === 'denominator' ? 1 : bindMethod(INTEGER_METHODS, number, name);
}
