import { Float, int, type Value } from '../../values/value.ts';

// The types of plain scalars in YAML 1.1, as PyYAML tells them apart.

export type ScalarType = 'str' | 'null' | 'bool' | 'int' | 'float' | 'timestamp' | 'merge' | 'value';

/** Python's own limit on an integer read from text. */
const MAX_DIGITS = 4300;

const NULL = /^(?:~|null|Null|NULL|)$/;
const BOOL = /^(?:yes|Yes|YES|no|No|NO|true|True|TRUE|false|False|FALSE|on|On|ON|off|Off|OFF)$/;
const INT = /^[-+]?(?:0b[01_]+|0[0-7_]*|0x[\da-fA-F_]+|[1-9][\d_]*(?::[0-5]?\d)*)$/;
const FLOAT =
  /^(?:(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?|[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;
const TIMESTAMP =
  /^\d{4}-(?:\d\d-\d\d|\d\d?-\d\d?(?:[Tt]|[ \t]+)\d\d?:\d\d:\d\d(?:\.\d*)?(?:[ \t]*(?:Z|[-+]\d\d?(?::\d\d)?))?)$/;

export function plainScalarType(text: string): ScalarType {
  const first = text.charAt(0);
  if (first >= '+' && first <= '9') {
    if (INT.test(text)) return 'int';
    if (FLOAT.test(text)) return 'float';
    return TIMESTAMP.test(text) ? 'timestamp' : 'str';
  }
  if (text.length > 5) return 'str';
  if (BOOL.test(text)) return 'bool';
  if (NULL.test(text)) return 'null';
  if (text === '<<') return 'merge';
  return text === '=' ? 'value' : 'str';
}

// Each reader gives undefined for text that is not of its type, which an explicit tag can ask for.

export function readBool(text: string): boolean | undefined {
  const word = text.toLowerCase();
  return BOOL.test(word) ? word === 'yes' || word === 'true' || word === 'on' : undefined;
}

export function readInt(text: string): Value | undefined {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  if (text.length > MAX_DIGITS) return undefined;
  const [, sign, digits] = /^([-+]?)(0b[01]+|0o?[0-7]*|0x[\da-fA-F]+|[1-9]\d*(?::\d+)*)$/.exec(bare(text)) ?? [];
  if (digits === undefined || digits === '0o') return undefined;
  const places = digits.replace(/^0(?=\d)/, '0o').split(':');
  const size = places.reduce((sum, place) => sum * 60n + BigInt(place), 0n);
  return int(sign === '-' ? -size : size);
}

export function readFloat(text: string): Float | undefined {
  const [, sign, digits = ''] = /^([-+]?)(.*)$/s.exec(bare(text).toLowerCase()) ?? [];
  if (/^\.?nan$/.test(digits)) return new Float(Number.NaN);
  const places = digits.replace(/^\.?inf$/, 'Infinity').split(':');
  const size = places.reduce((sum, place) => sum * 60 + Number(place), 0);
  return digits === '' || Number.isNaN(size) ? undefined : new Float(sign === '-' ? -size : size);
}

const bare = (text: string) => text.replaceAll('_', '').trim();
