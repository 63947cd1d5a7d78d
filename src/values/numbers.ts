// Python's conversions between numbers and text. All rounding is exact, and ties go to the even digit.

import { strip } from '../text/strings.ts';
import { valueError } from './expect.ts';
import { reprFloat } from './repr.ts';
import { int } from './value.ts';

const PREFIX_BASES: Readonly<Record<string, number>> = { '0b': 2, '0o': 8, '0x': 16 };
/** Python's own limit, which keeps the conversion from taking quadratic time. */
const MOST_DIGITS = 4300;

/** Python reads the decimal digits of every script. Each script's ten are consecutive. */
function withAsciiDigits(text: string): string {
  return strip(text).replace(/(?![0-9])\p{Nd}/gu, (digit) => {
    const point = digit.codePointAt(0) ?? 0;
    let zero = point;
    while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
    return String((point - zero) % 10);
  });
}

/** `int(text, base)`; undefined where Python would raise. Base 0 goes by the prefix. */
export function parseInteger(text: string, base = 10): number | bigint | undefined {
  if (base === 10 && /^-?[1-9]\d{0,14}$/.test(text)) return Number(text);
  const [, sign, body = ''] = /^([+-]?)(.*)$/s.exec(withAsciiDigits(text).toLowerCase()) ?? [];
  const named = PREFIX_BASES[body.slice(0, 2)];
  const prefixed = named !== undefined && (base === 0 || base === named);
  const radix = prefixed ? named : base || 10;
  const digits = prefixed ? body.slice(2).replace(/^_/, '') : body;
  if (radix < 2 || radix > 36 || digits.length > MOST_DIGITS || !/^[\da-z]+(?:_[\da-z]+)*$/.test(digits)) {
    return undefined;
  }
  if (base === 0 && !prefixed && /^0.*[1-9]/.test(digits)) return undefined;
  let total = 0n;
  for (const character of digits.replaceAll('_', '')) {
    const digit = Number.parseInt(character, radix);
    if (Number.isNaN(digit)) return undefined;
    total = total * BigInt(radix) + BigInt(digit);
  }
  return int(sign === '-' ? -total : total);
}

/** `float(text)`; undefined where Python would raise. */
export function parseFloatText(text: string): number | undefined {
  const plain = withAsciiDigits(text).replace(/(?<=\d)_(?=\d)/g, '');
  if (/^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i.test(plain)) return Number(plain);
  if (/^[+-]?inf(?:inity)?$/i.test(plain)) return plain.startsWith('-') ? -Infinity : Infinity;
  return /^[+-]?nan$/i.test(plain) ? Number.NaN : undefined;
}

/** `int(number)`. */
export function truncateToInt(number: number): number | bigint {
  if (!Number.isFinite(number)) throw valueError(`cannot convert ${reprFloat(number)} to an integer`);
  const whole = Math.trunc(number) + 0;
  return Number.isSafeInteger(whole) ? whole : BigInt(whole);
}

function divideToEven(numerator: bigint, denominator: bigint): bigint {
  const quotient = numerator / denominator;
  const twice = (numerator % denominator) * 2n;
  return twice > denominator || (twice === denominator && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** The whole number nearest to `size` times ten to the `places`. `size` is finite and not negative. */
function scale(size: number, places: number): bigint {
  const [numerator, denominator] = floatToRatio(size);
  const power = 10n ** BigInt(Math.abs(places));
  return places < 0 ? divideToEven(numerator, denominator * power) : divideToEven(numerator * power, denominator);
}

/** A finite float as the fraction that it is, in lowest terms. */
export function floatToRatio(number: number): [numerator: bigint, denominator: bigint] {
  let [doubled, shift] = [number, 0];
  for (; !Number.isInteger(doubled); shift++) doubled *= 2;
  return [BigInt(doubled), 1n << BigInt(shift)];
}

/** The float nearest to a fraction. */
export function ratioToFloat(numerator: bigint, denominator: bigint): number {
  const sign = numerator < 0n !== denominator < 0n ? -1 : 1;
  const [above = 0n, below = 1n] = [numerator, denominator].map((part) => (part < 0n ? -part : part));
  // More bits than a float holds, and a last one that says whether anything is left, make Number() round correctly.
  const shift = 72 - 4 * (above.toString(16).length - below.toString(16).length);
  const [top, bottom] = shift > 0 ? [above << BigInt(shift), below] : [above, below << BigInt(-shift)];
  const half = Math.trunc(shift / 2);
  return sign * Number((top / bottom) | BigInt(top % bottom !== 0n)) * 2 ** -half * 2 ** (half - shift);
}

/** No float has digits further than this from the point. */
const MOST_PLACES = 1100;

/** `size` with `places` decimals. */
export function fixedDigits(size: number, places: number): string {
  // toFixed is exact too, but rounds ties up; and only a number with few binary places can be a tie.
  if (size < 1e21 && places <= 20 && (size * 2 ** (places + 1)) % 2 !== 1) return size.toFixed(places);
  const exact = Math.min(places, MOST_PLACES);
  const digits = String(scale(size, exact)).padStart(exact + 1, '0');
  return exact === 0 ? digits : `${digits.slice(0, -exact)}.${digits.slice(-exact).padEnd(places, '0')}`;
}

/** The first `count` digits of `size`, and the power of ten of the first. */
export function significantDigits(size: number, count: number): { digits: string; exponent: number } {
  if (size === 0) return { digits: '0'.repeat(count), exponent: 0 };
  const exact = Math.min(count, MOST_PLACES);
  const exponent = Number(size.toExponential(100).split('e')[1]);
  const digits = String(scale(size, exact - 1 - exponent));
  return { digits: digits.slice(0, exact).padEnd(count, '0'), exponent: exponent + digits.length - exact };
}

/** `round(number, places)`. */
export function roundFloat(number: number, places: number): number {
  if (!Number.isFinite(number) || number === 0 || places > MOST_PLACES) return number;
  const near = Math.max(places, -MOST_PLACES);
  return Math.sign(number) * Number(`${scale(Math.abs(number), near)}e${-near}`);
}

/** `round(integer, places)`. */
export function roundInteger(integer: bigint, places: number): number | bigint {
  if (places >= 0) return int(integer);
  const unit = 10n ** BigInt(Math.min(-places, MOST_DIGITS));
  const sign = integer < 0n ? -1n : 1n;
  return int(sign * divideToEven(sign * integer, unit) * unit);
}
