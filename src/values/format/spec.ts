// Python's format specification, such as `>10`, `08.3f` or `,d`.

import { checkCharacters, repeatText } from '../../diagnostics/template-limits.ts';
import { sliceText, textLength } from '../../text/strings.ts';
import { valueError } from '../expect.ts';
import { fixedDigits, significantDigits } from '../numbers.ts';
import { reprFloat, str } from '../repr.ts';
import { Float, isInt, PyObject, typeName, type Value } from '../value.ts';

export interface FormatSpec {
  readonly fill: string;
  readonly align?: string;
  readonly sign?: string;
  readonly noNegativeZero?: boolean;
  readonly alternate: boolean;
  readonly width: number;
  readonly grouping?: string;
  readonly precision?: number;
  readonly type: string;
}

const SPEC = /^(?:(.)?([<>=^]))?([-+ ])?(z)?(#)?(0)?(\d+)?([,_])?(?:\.(\d+))?([a-zA-Z%])?$/su;
const RADIXES: Readonly<Record<string, number>> = { b: 2, o: 8, x: 16, X: 16, d: 10, n: 10, '': 10 };

/** Python's `format(value, spec)`. */
export function formatValue(value: Value, specText: string): string {
  if (specText === '') return str(value);
  if (value instanceof PyObject && value.format) return value.format(specText);
  const text = value instanceof PyObject ? value.text : value;
  const isNumber = isInt(value) || typeof value === 'boolean' || value instanceof Float;
  if (!isNumber && typeof text !== 'string') throw valueError(`a ${typeName(value)} cannot take a format`);
  const spec = parseSpec(specText, isNumber);
  if (typeof text === 'string' && /^s?$/.test(spec.type)) return formatText(text, spec);
  if (value instanceof Float && /^[eEfFgGn%]?$/.test(spec.type)) return formatFloat(value.value, spec);
  if (isInt(value) || typeof value === 'boolean') {
    if (/^[eEfFgG%]$/.test(spec.type)) return formatFloat(Number(value), spec);
    if (spec.precision !== undefined) throw valueError("an integer's format cannot have a precision");
    if (spec.type === 'c') return pad('', characterOf(Number(value)), spec);
    if (spec.type in RADIXES) return formatInteger(BigInt(value), spec);
  }
  throw valueError(`unknown format code '${spec.type}' for a value of type '${typeName(value)}'`);
}

function parseSpec(text: string, isNumber: boolean): FormatSpec {
  const match = SPEC.exec(text);
  const [, fill, align, sign, z, alternate, zero, width, grouping, precision, type = ''] = match ?? [];
  const badGrouping = grouping && !(grouping === ',' ? /^[deEfFgG%]?$/ : /^[bodxXeEfFgG%]?$/).test(type);
  const badForText = !isNumber && (sign || z || alternate || grouping || align === '=');
  if (!match || badGrouping || badForText) throw valueError(`invalid format '${text}'`);
  return {
    fill: fill ?? (zero ? '0' : ' '),
    align: align ?? (isNumber ? (zero ? '=' : '>') : '<'),
    sign,
    noNegativeZero: Boolean(z),
    alternate: Boolean(alternate),
    width: Number(width ?? 0),
    grouping,
    precision: precision === undefined ? undefined : Number(precision),
    type,
  };
}

export function characterOf(codePoint: number): string {
  if (codePoint < 0 || codePoint > 0x10ffff) throw valueError(`${codePoint} is not the number of a character`);
  return String.fromCodePoint(codePoint);
}

export function formatText(text: string, spec: FormatSpec): string {
  return pad('', spec.precision === undefined ? text : sliceText(text, 0, spec.precision), spec);
}

function pad(lead: string, body: string, { fill, align, width }: FormatSpec): string {
  const missing = width > 0 ? width - lead.length - textLength(body) : 0;
  if (missing <= 0) return lead + body;
  if (align === '=') return lead + repeatText(fill, missing) + body;
  const before = align === '<' ? 0 : align === '^' ? Math.floor(missing / 2) : missing;
  return repeatText(fill, before) + lead + body + repeatText(fill, missing - before);
}

const signOf = (negative: boolean, { sign }: FormatSpec) => (negative ? '-' : sign === '-' ? '' : (sign ?? ''));

/** Joins the parts of a number. Zeros that pad it are grouped as its digits are. */
function layOut(lead: string, digits: string, tail: string, spec: FormatSpec): string {
  const { grouping, width, type } = spec;
  if (!grouping || digits === '') return pad(lead, digits + tail, spec);
  const size = (RADIXES[type] ?? 10) === 10 ? 3 : 4;
  const room = spec.fill === '0' && spec.align === '=' ? width - lead.length - tail.length : 0;
  checkCharacters(room);
  const padded = digits.padStart(room - Math.floor((room - 1) / (size + 1)), '0');
  const groups = [];
  for (let end = padded.length; end > 0; end -= size) groups.push(padded.slice(Math.max(0, end - size), end));
  return pad(lead, groups.reverse().join(grouping) + tail, spec);
}

/** Here a precision is the least number of digits, as `%.3d` has it. */
export function formatInteger(integer: number | bigint, spec: FormatSpec): string {
  const radix = RADIXES[spec.type] ?? 10;
  checkCharacters(spec.precision ?? 0);
  const digits = (integer < 0 ? -integer : integer).toString(radix).padStart(spec.precision ?? 0, '0');
  const lead = signOf(integer < 0, spec) + (spec.alternate && radix !== 10 ? `0${spec.type}` : '');
  return layOut(lead, spec.type === 'X' ? digits.toUpperCase() : digits, '', spec);
}

export function formatFloat(number: number, spec: FormatSpec): string {
  checkCharacters(spec.precision ?? 0);
  const size = Math.abs(spec.type === '%' ? number * 100 : number);
  const plain = Number.isFinite(size) ? floatDigits(size, spec) : reprFloat(size);
  const text = /[EFG]/.test(spec.type) ? plain.toUpperCase() : plain;
  const negative = (number < 0 || Object.is(number, -0)) && !(spec.noNegativeZero && Number(plain) === 0);
  const digits = /^\d*/.exec(text)?.[0] ?? '';
  return layOut(signOf(negative, spec), digits, text.slice(digits.length) + (spec.type === '%' ? '%' : ''), spec);
}

function floatDigits(size: number, { type, precision, alternate }: FormatSpec): string {
  const withPoint = (text: string) => (alternate && !text.includes('.') ? text.replace(/^\d+/, '$&.') : text);
  if (/[fF%]/.test(type)) return withPoint(fixedDigits(size, precision ?? 6));
  if (/[eE]/.test(type)) return withPoint(scientific(size, (precision ?? 6) + 1));
  if (type === '' && precision === undefined) return withPoint(reprFloat(size));
  const count = Math.max(precision ?? 6, 1);
  const { exponent } = significantDigits(size, count);
  const isFixed = exponent >= -4 && exponent < (type === '' ? count - 1 : count);
  const full = isFixed ? fixedDigits(size, count - 1 - exponent) : scientific(size, count);
  if (alternate) return withPoint(full);
  const short = full.replace(/\.(\d*[1-9])?0*(?=e|$)/, (_, kept?: string) => (kept ? `.${kept}` : ''));
  return type === '' && /^\d+$/.test(short) ? `${short}.0` : short;
}

function scientific(size: number, count: number): string {
  const { digits, exponent } = significantDigits(size, count);
  const power = `${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
  return `${digits.charAt(0)}${count > 1 ? '.' : ''}${digits.slice(1)}e${power}`;
}
