import { checkCharacters } from '../diagnostics/template-limits.ts';
import { type Dict, Float, isList, type List, PyObject, Tuple, type Value } from './value.ts';
import { Walk } from './walk.ts';

/** Python's `str()`. */
export function str(value: Value): string {
  if (typeof value === 'string') return value;
  return value instanceof PyObject && value.str ? value.str() : repr(value);
}

/** Python's `repr()`. */
export const repr = (value: Value): string => written(value);

function written(value: Value, walk?: Walk): string {
  if (typeof value === 'string') return reprText(value);
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value !== 'object') return String(value);
  if (value === null) return 'None';
  if (value instanceof Float) return reprFloat(value.value);
  if (value instanceof PyObject) return value.repr();
  if (value instanceof Uint8Array) return `b${quote(Buffer.from(value).toString('latin1'), /[^ -~]|[\\']/g)}`;
  return writtenContainer(value, walk);
}

function writtenContainer(value: List | Dict, walk = new Walk()): string {
  const write = (item: Value) => {
    walk.visit(1);
    if (typeof item === 'string') walk.visitText(item);
    return written(item, walk);
  };
  const items = (
    isList(value) ? value.map(write) : Array.from(value, ([key, item]) => `${write(key)}: ${write(item)}`)
  ).join(', ');
  checkCharacters(items.length);
  if (!isList(value)) return `{${items}}`;
  if (!(value instanceof Tuple)) return `[${items}]`;
  return value.length === 1 ? `(${items},)` : `(${items})`;
}

/** The shortest text that reads back as the same float: `1.0`, `1e-05`, `1e+16`, `inf`. */
export function reprFloat(number: number): string {
  if (Number.isNaN(number)) return 'nan';
  if (!Number.isFinite(number)) return number > 0 ? 'inf' : '-inf';
  if (number === 0) return Object.is(number, -0) ? '-0.0' : '0.0';
  const size = Math.abs(number);
  if (size >= 1e16 || size < 1e-4) return number.toExponential().replace(/(?<=e[+-])\d$/, '0$&');
  return Number.isInteger(number) ? `${number}.0` : String(number);
}

const SHORT_ESCAPES: Readonly<Record<string, string>> = { '\\': '\\\\', '\n': '\\n', '\r': '\\r', '\t': '\\t' };

function reprText(text: string): string {
  return /^[ -&(-[\]-~]*$/.test(text) ? `'${text}'` : quote(text, /(?! )[\p{C}\p{Z}\\']/gu);
}

function quote(text: string, special: RegExp): string {
  const mark = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = text.replace(special, (character) => {
    if (character === "'") return mark === "'" ? "\\'" : character;
    return SHORT_ESCAPES[character] ?? escapeCodePoint(character);
  });
  return mark + escaped + mark;
}

/** `\xe9`, `\u20ac` or `\U0001f600`. */
export function escapeCodePoint(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  if (hex.length <= 2) return `\\x${hex.padStart(2, '0')}`;
  return hex.length <= 4 ? `\\u${hex.padStart(4, '0')}` : `\\U${hex.padStart(8, '0')}`;
}

/** Python's `ascii()`. */
export const ascii = (value: Value): string => repr(value).replace(/[^\0-\x7f]/gu, escapeCodePoint);
