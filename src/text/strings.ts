// Python's str, where it differs from JavaScript's: its whitespace, and counting by code point.
import { repeatText } from '../diagnostics/template-limits.ts';

/** The characters of `str.isspace`, for use inside a regular expression's brackets. */
export const WHITESPACE = '\\t-\\r\\x1c-\\x20\\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000';

const SPACE = new RegExp(`[${WHITESPACE}]`);
const WORD = new RegExp(`[^${WHITESPACE}]+`, 'g');
const ASTRAL = /[\ud800-\udbff][\udc00-\udfff]/;

/** The text in a form whose indexes and length count code points. */
export function characters(text: string): string | string[] {
  return ASTRAL.test(text) ? [...text] : text;
}

export function textLength(text: string): number {
  let length = text.length;
  if (ASTRAL.test(text)) for (const _ of text.matchAll(new RegExp(ASTRAL, 'g'))) length--;
  return length;
}

export function sliceText(text: string, start?: number, end?: number): string {
  const part = characters(text).slice(start, end);
  return typeof part === 'string' ? part : part.join('');
}

function isStripped(character: string | undefined, chars: string | undefined): boolean {
  if (character === undefined) return false;
  return chars === undefined ? SPACE.test(character) : chars.includes(character);
}

/** Splitting a large text into characters is costly, and matters only when half of a pair could be stripped. */
const unitsToStrip = (text: string, chars = '') => (/[\ud800-\udfff]/.test(chars) ? characters(text) : text);

export function lstrip(text: string, chars?: string): string {
  const units = unitsToStrip(text, chars);
  let start = 0;
  while (isStripped(units[start], chars)) start++;
  return typeof units === 'string' ? units.slice(start) : units.slice(start).join('');
}

export function rstrip(text: string, chars?: string): string {
  const units = unitsToStrip(text, chars);
  let end = units.length;
  while (isStripped(units[end - 1], chars)) end--;
  return typeof units === 'string' ? units.slice(0, end) : units.slice(0, end).join('');
}

export const strip = (text: string, chars?: string): string => lstrip(rstrip(text, chars), chars);

/** Without a separator, splits at runs of whitespace. A negative `limit` is no limit. */
export function split(text: string, separator?: string, limit = -1): string[] {
  if (separator === undefined) {
    if (limit < 0) return text.match(WORD) ?? [];
    const words = [...text.matchAll(WORD)];
    const rest = words[limit];
    return [...words.slice(0, limit).map(([word]) => word), ...(rest ? [text.slice(rest.index)] : [])];
  }
  const parts = text.split(separator);
  if (limit < 0 || parts.length <= limit) return parts;
  return [...parts.slice(0, limit), parts.slice(limit).join(separator)];
}

export function rsplit(text: string, separator?: string, limit = -1): string[] {
  return split(reverseText(text), separator && reverseText(separator), limit)
    .map(reverseText)
    .reverse();
}

export const reverseText = (text: string): string => [...text].reverse().join('');

/** Replaces the first `count` occurrences, or all of them. */
export function replaceText(text: string, old: string, replacement: string, count = -1): string {
  if (count < 0 && old !== '' && !replacement.includes('$')) return text.replaceAll(old, replacement);
  const parts = old === '' ? ['', ...text, ''] : text.split(old);
  if (count < 0 || count >= parts.length - 1) return parts.join(replacement);
  return [...parts.slice(0, count), parts.slice(count).join(old)].join(replacement);
}

/** Orders by code point, where JavaScript orders by UTF-16 unit. */
export function compareText(a: string, b: string): number {
  if (a === b) return 0;
  let at = 0;
  while (a.charCodeAt(at) === b.charCodeAt(at)) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

/** Makes `text` match itself in a JavaScript regular expression. */
export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** An odd space goes left in an odd width, and right in an even one. */
export function centerText(text: string, width: number, fill = ' '): string {
  const missing = Math.max(0, width - textLength(text));
  const left = Math.floor(missing / 2) + (missing & width & 1);
  return repeatText(fill, left) + text + repeatText(fill, missing - left);
}

export function expandTabs(text: string, size: number): string {
  // Each piece starts at a tab stop or at the start of a line.
  return text.replace(/([^\t\r\n]*)([\t\r\n]|$)/g, (piece, before: string, end: string) =>
    end === '\t' ? before + repeatText(' ', size > 0 ? size - (textLength(before) % size) : 0) : piece,
  );
}
