// JavaScript's log and pow are often one bit away from those of Python's C library, which all but always rounds
// correctly, and the last digit shows in a rendered file. So these work in fixed point, and round once.

import { floatToRatio, ratioToFloat } from '../numbers.ts';

const BITS = 160n;
const ONE = 1n << BITS;

/** The series for the logarithm of a number between 1 and 2. */
function smallLog(fixed: bigint): bigint {
  const ratio = ((fixed - ONE) << BITS) / (fixed + ONE);
  let sum = 0n;
  for (let [term, divisor] = [ratio, 1n]; term > 0n; divisor += 2n) {
    sum += term / divisor;
    term = (term * ratio * ratio) >> (2n * BITS);
  }
  return 2n * sum;
}

const LOG_OF_TWO = smallLog(2n * ONE);

const highestBit = (whole: bigint) => BigInt(whole.toString(2).length - 1);

function fixedLog(float: number): bigint {
  const [above, below] = floatToRatio(float);
  return smallLog((above << BITS) >> highestBit(above)) + (highestBit(above) - highestBit(below)) * LOG_OF_TWO;
}

/** Past this, any float but the nearest to 1 overflows or vanishes. */
const LARGEST_WHOLE_POWER = 1100;

function wholePow(x: number, y: number): number {
  const [above = 1n, below = 1n] = floatToRatio(x).map((part) => part ** BigInt(Math.abs(y)));
  return y < 0 ? ratioToFloat(below, above) : ratioToFloat(above, below);
}

const isOrdinary = (number: number) => number > 1e-300 && number < 1e300;

export function exactLog(x: number): number {
  return isOrdinary(x) ? Number(fixedLog(x)) / Number(ONE) : Math.log(x);
}

export function exactPow(x: number, y: number): number {
  if (Number.isFinite(x) && x !== 0 && Number.isInteger(y) && Math.abs(y) <= LARGEST_WHOLE_POWER) return wholePow(x, y);
  if (!isOrdinary(x) || !isOrdinary(x ** y) || !Number.isFinite(y)) return x === 1 ? 1 : x ** y;
  const [above, below] = floatToRatio(y);
  const logarithm = (fixedLog(x) * above) / below;
  const rest = logarithm % LOG_OF_TWO;
  let sum = 0n;
  for (let [term, count] = [ONE, 1n]; term !== 0n; count++) {
    sum += term;
    term = (term * rest) / (count * ONE);
  }
  return (Number(sum) / Number(ONE)) * 2 ** Number(logarithm / LOG_OF_TWO);
}
