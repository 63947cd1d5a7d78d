import { repeatText } from '../../diagnostics/template-limits.ts';
import { capitalize, isLowerCase, isTitleCase, isUpperCase, swapCase, titleText } from '../../text/casing.ts';
import { linesWithEnds, splitLines } from '../../text/lines.ts';
import {
  centerText,
  expandTabs,
  lstrip,
  replaceText,
  rsplit,
  rstrip,
  sliceText,
  split,
  strip,
  textLength,
} from '../../text/strings.ts';
import { isTruthy } from '../../values/compare.ts';
import { anyValue, expectDict, expectInt, expectString, toList, valueError } from '../../values/expect.ts';
import { braceFormat } from '../../values/format/braces.ts';
import { type Dict, isDict, Tuple, tuple, type Value } from '../../values/value.ts';
import { type Bound, optional, restArguments, restKeywords } from '../model/parameters.ts';
import { ENCODING_PARAMETERS, encodeString } from './encoding.ts';
import { methodsOn, methodTable } from './method.ts';

const method = methodsOn<string>();
const simple = (run: (text: string) => Value) => method({}, run);

function separator(value: Value): string {
  if (expectString(value) === '') throw valueError('the separator is empty');
  return expectString(value);
}

function fillCharacter(value: Value): string {
  if (textLength(expectString(value)) !== 1) throw valueError('the fill must be exactly one character');
  return expectString(value);
}

const affixes = (value: Value) => (value instanceof Tuple ? value : [value]);

const bounds = { start: optional(expectInt), end: optional(expectInt) };
const searching = { sub: expectString, ...bounds };
const splitting = { sep: optional(separator), maxsplit: optional(expectInt, -1) };
const stripping = { chars: optional(expectString) };
const padding = { width: expectInt, fillchar: optional(fillCharacter, ' ') };

/** The part that a search looks at, and where it starts. Undefined when the bounds leave not even an empty part. */
function windowOf(text: string, { start, end }: Bound<typeof bounds>): { part: string; offset: number } | undefined {
  if (start === undefined && end === undefined) return { part: text, offset: 0 };
  const length = textLength(text);
  const fromStart = (index: number) => (index < 0 ? Math.max(0, length + index) : index);
  const [offset, stop] = [fromStart(start ?? 0), Math.min(length, fromStart(end ?? length))];
  return offset > stop ? undefined : { part: sliceText(text, offset, stop), offset };
}

function find(text: string, args: Bound<typeof searching>, search: 'indexOf' | 'lastIndexOf'): number {
  const window = windowOf(text, args);
  const index = window?.part[search](args.sub) ?? -1;
  return window && index >= 0 ? window.offset + textLength(window.part.slice(0, index)) : -1;
}

function found(index: number): number {
  if (index < 0) throw valueError('substring not found');
  return index;
}

function count(text: string, args: Bound<typeof searching>): number {
  const part = windowOf(text, args)?.part;
  if (part === undefined) return 0;
  return args.sub === '' ? textLength(part) + 1 : part.split(args.sub).length - 1;
}

function affixTest(side: 'startsWith' | 'endsWith') {
  return method({ affix: affixes, ...bounds }, (text, args) =>
    args.affix.some((affix) => {
      const wanted = expectString(affix);
      return windowOf(text, args)?.part[side](wanted);
    }),
  );
}

function partition(text: string, sep: string, index: number): Value | undefined {
  return index < 0 ? undefined : tuple([text.slice(0, index), sep, text.slice(index + sep.length)]);
}

function translate(text: string, table: Dict): string {
  const replace = (character: string) => {
    const target = table.get(character.codePointAt(0) ?? 0);
    if (target === undefined) return character;
    return typeof target === 'number' ? String.fromCodePoint(target) : expectString(target ?? '');
  };
  return Array.from(text, replace).join('');
}

function translationTable(from: Value, to = '', removed = ''): Dict {
  const point = (character: Value) => (typeof character === 'string' ? (character.codePointAt(0) ?? 0) : character);
  if (isDict(from)) return new Map(Array.from(from, ([key, value]) => [point(key), value]));
  const [sources, targets] = [[...expectString(from)], [...to]];
  if (sources.length !== targets.length) throw valueError('the first two arguments must be of equal length');
  const table: Dict = new Map(sources.map((source, index) => [point(source), point(targets[index] ?? null)]));
  for (const character of removed) table.set(point(character), null);
  return table;
}

export const TEXT_METHODS = methodTable({
  capitalize: simple(capitalize),
  casefold: simple((text) => text.toLowerCase().toUpperCase().toLowerCase().replaceAll('ς', 'σ')),
  center: method(padding, (text, { width, fillchar }) => centerText(text, width, fillchar)),
  count: method(searching, count),
  encode: method(ENCODING_PARAMETERS, (text, { encoding, errors }) => encodeString(text, encoding, errors)),
  endswith: affixTest('endsWith'),
  expandtabs: method({ tabsize: optional(expectInt, 8) }, (text, { tabsize }) => expandTabs(text, tabsize)),
  find: method(searching, (text, args) => find(text, args, 'indexOf')),
  format: method({ args: restArguments(anyValue), keywords: restKeywords }, (text, { args, keywords }) =>
    braceFormat(text, args, keywords),
  ),
  format_map: method({ mapping: expectDict }, (text, { mapping }) => braceFormat(text, [], mapping)),
  index: method(searching, (text, args) => found(find(text, args, 'indexOf'))),
  isalnum: simple((text) => /^[\p{L}\p{N}]+$/u.test(text)),
  isalpha: simple((text) => /^\p{L}+$/u.test(text)),
  isascii: simple((text) => /^[\0-\x7f]*$/.test(text)),
  isdecimal: simple((text) => /^\p{Nd}+$/u.test(text)),
  isdigit: simple((text) => /^[\p{Nd}\u00b2\u00b3\u00b9\u2070\u2074-\u2079\u2080-\u2089\u2460-\u2468]+$/u.test(text)),
  isidentifier: simple((text) => /^[\p{XID_Start}_]\p{XID_Continue}*$/u.test(text)),
  islower: simple(isLowerCase),
  isnumeric: simple((text) => /^\p{N}+$/u.test(text)),
  isprintable: simple((text) => !/(?! )[\p{C}\p{Z}]/u.test(text)),
  isspace: simple((text) => text !== '' && strip(text) === ''),
  istitle: simple(isTitleCase),
  isupper: simple(isUpperCase),
  join: method({ iterable: toList }, (text, { iterable }) => iterable.map(expectString).join(text)),
  ljust: method(padding, (text, { width, fillchar }) => text + repeatText(fillchar, width - textLength(text))),
  lower: simple((text) => text.toLowerCase()),
  lstrip: method(stripping, (text, { chars }) => lstrip(text, chars)),
  maketrans: method({ x: anyValue, y: optional(expectString), z: optional(expectString) }, (_, { x, y, z }) =>
    translationTable(x, y, z),
  ),
  partition: method(
    { sep: separator },
    (text, { sep }) => partition(text, sep, text.indexOf(sep)) ?? tuple([text, '', '']),
  ),
  removeprefix: method({ prefix: expectString }, (text, { prefix }) =>
    text.startsWith(prefix) ? text.slice(prefix.length) : text,
  ),
  removesuffix: method({ suffix: expectString }, (text, { suffix }) =>
    text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
  ),
  replace: method({ old: expectString, new: expectString, count: optional(expectInt, -1) }, (text, args) =>
    replaceText(text, args.old, args.new, args.count),
  ),
  rfind: method(searching, (text, args) => find(text, args, 'lastIndexOf')),
  rindex: method(searching, (text, args) => found(find(text, args, 'lastIndexOf'))),
  rjust: method(padding, (text, { width, fillchar }) => repeatText(fillchar, width - textLength(text)) + text),
  rpartition: method(
    { sep: separator },
    (text, { sep }) => partition(text, sep, text.lastIndexOf(sep)) ?? tuple(['', '', text]),
  ),
  rsplit: method(splitting, (text, { sep, maxsplit }) => rsplit(text, sep, maxsplit)),
  rstrip: method(stripping, (text, { chars }) => rstrip(text, chars)),
  split: method(splitting, (text, { sep, maxsplit }) => split(text, sep, maxsplit)),
  splitlines: method({ keepends: optional(isTruthy, false) }, (text, { keepends }) =>
    (keepends ? linesWithEnds : splitLines)(text, 'unicode'),
  ),
  startswith: affixTest('startsWith'),
  strip: method(stripping, (text, { chars }) => strip(text, chars)),
  swapcase: simple(swapCase),
  title: simple(titleText),
  translate: method({ table: expectDict }, (text, { table }) => translate(text, table)),
  upper: simple((text) => text.toUpperCase()),
  zfill: method({ width: expectInt }, (text, { width }) =>
    text.replace(/^[+-]?/, (sign) => sign + repeatText('0', width - textLength(text))),
  ),
});
