// JavaScript's log and pow are often one bit away from those of Python's C library, which all but always rounds
// correctly, and the last digit shows in a rendered file. So these work in fixed point, and round once.

const BITS = 160n;
const ONE = 1n << BITS;

/** A finite float as an integer times a power of two. */
function decompose(float: number): [whole: bigint, exponent: bigint] {
  let [whole, exponent] = [float, 0n];
  for (; !Number.isInteger(whole); exponent--) whole *= 2;
  return [BigInt(whole), exponent];
}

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

function fixedLog(float: number): bigint {
  const [whole, exponent] = decompose(float);
  const highestBit = BigInt(whole.toString(2).length - 1);
  return smallLog((whole << BITS) >> highestBit) + (highestBit + exponent) * LOG_OF_TWO;
}

const isOrdinary = (number: number) => number > 1e-300 && number < 1e300;

export function log(x: number): number {
  return isOrdinary(x) ? Number(fixedLog(x)) / Number(ONE) : Math.log(x);
}

export function pow(x: number, y: number): number {
  if (!isOrdinary(x) || !isOrdinary(x ** y) || !Number.isFinite(y)) return x ** y;
  const [whole, exponent] = decompose(y);
  if (exponent === 0n && y >= 0 && Number.isInteger(x)) return Number(BigInt(x) ** whole);
  const logarithm = (fixedLog(x) * whole) << exponent;
  const rest = logarithm % LOG_OF_TWO;
  let sum = 0n;
  for (let [term, count] = [ONE, 1n]; term !== 0n; count++) {
    sum += term;
    term = (term * rest) / (count * ONE);
  }
  return (Number(sum) / Number(ONE)) * 2 ** Number(logarithm / LOG_OF_TWO);
}
