import { exactLog, exactPow, fixedDigits, parseFloatText, roundFloat, truncateToInt } from 'fettle/internal';
import { defineFilter, expectNumber, expectString, Float, isTruthy, optional, str, valueError } from 'fettle/plugin';

/** The letter and the prefix of each power of 1024. */
const UNITS = 'BKMGTPEZY';
const PREFIXES = ['', 'kilo', 'mega', 'giga', 'tera', 'peta', 'exa', 'zetta', 'yotta'];

/** Python refuses what JavaScript answers with NaN or Infinity, unless those went in. */
function checked(result: number, ...operands: number[]): Float {
  if (Number.isFinite(result) || !operands.every(Number.isFinite)) return new Float(result);
  throw valueError('math domain error');
}

function logarithm(x: number, base: number): Float {
  return checked(base === 10 ? Math.log10(x) : exactLog(x) / checked(exactLog(base), base).value, x, base);
}

function humanReadable(size: number, isBits: boolean, unit: string | undefined): string {
  const fits = (letter: string, power: number) =>
    unit === undefined ? size >= 1024 ** power : unit.toUpperCase() === letter;
  const power = Math.max(0, [...UNITS].findLastIndex(fits));
  const name = isBits ? 'bits' : 'Bytes';
  const number = (size < 0 ? '-' : '') + fixedDigits(Math.abs(size) / 1024 ** power, 2);
  return `${number} ${power === 0 ? name : UNITS.charAt(power) + name.charAt(0)}`;
}

function humanToBytes(text: string, defaultUnit: string | undefined, isBits: boolean): number | bigint {
  const [, digits = '', unit = defaultUnit ?? 'B'] = /^(\d*\.?\d+)\s*([a-z]+)?\s*$/i.exec(text) ?? [];
  const size = parseFloatText(digits);
  if (size === undefined) throw valueError(`'${text}' is not a size`, 'write a number and a unit, as in "1.5 GB"');
  const power = UNITS.indexOf(unit.charAt(0).toUpperCase());
  const short = (power > 0 ? UNITS.charAt(power) : '') + (isBits ? 'b' : 'B');
  const long = PREFIXES[power] + (isBits ? 'bit' : 'byte');
  if (power < 0 || (unit.length > 1 && unit !== short && unit.toLowerCase() !== long)) {
    throw valueError(`'${unit}' is not a unit of ${isBits ? 'bits' : 'bytes'}`, 'B means bytes, and b means bits');
  }
  return truncateToInt(roundFloat(size * 1024 ** power, 0));
}

export default {
  log: defineFilter({
    doc: 'The logarithm, by default the natural one.',
    input: expectNumber,
    parameters: { base: optional(expectNumber, Math.E) },
    run: (x, { base }) => logarithm(x, base),
  }),

  pow: defineFilter({
    doc: 'The input to a power, as a float.',
    input: expectNumber,
    parameters: { y: expectNumber },
    run: (x, { y }) => checked(exactPow(x, y), x, y),
  }),

  root: defineFilter({
    doc: 'A root, by default the square root.',
    input: expectNumber,
    parameters: {
      base: optional((base) => (typeof base === 'string' ? parseFloatText(base) : undefined) ?? expectNumber(base), 2),
    },
    run: (x, { base }) => checked(base === 2 ? Math.sqrt(x) : exactPow(x, checked(1 / base, base).value), x, base),
  }),

  human_readable: defineFilter({
    doc: 'A number of bytes or bits with a unit, such as 1.50 GB.',
    input: expectNumber,
    parameters: { isbits: optional(isTruthy, false), unit: optional(expectString) },
    run: (size, { isbits, unit }) => humanReadable(size, isbits, unit),
  }),

  human_to_bytes: defineFilter({
    doc: 'The number of bytes or bits in a size such as 1.5 GB.',
    input: str,
    parameters: { default_unit: optional(expectString), isbits: optional(isTruthy, false) },
    run: (text, { default_unit, isbits }) => humanToBytes(text, default_unit, isbits),
  }),
};
