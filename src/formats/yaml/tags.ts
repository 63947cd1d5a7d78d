import type { Span } from '../../diagnostics/diagnostic.ts';
import { parseTimestamp } from '../../values/dates/timestamp.ts';
import { type Dict, isDict, isList, type List, tuple, type Value } from '../../values/value.ts';
import { yamlError } from './errors.ts';
import { readBool, readFloat, readInt } from './scalars.ts';

const SCALAR_READERS = new Map<string, (text: string) => Value | undefined>([
  ['null', () => null],
  ['bool', readBool],
  ['int', readInt],
  ['float', readFloat],
  ['timestamp', parseTimestamp],
  ['binary', (text) => Buffer.from(text, 'base64')],
  // PyYAML refuses a plain `<<` or `=`, which can only mean the text.
  ['merge', (text) => text],
  ['value', (text) => text],
]);

/** YAML's own tags lose their prefix (`!!int` is `int`), and a local one keeps its `!`. */
export function tagName(written: string): string {
  const name = written.replace(/^!!(.*)|^!<tag:yaml\.org,2002:(.*)>/, '$1$2');
  if (name === 'python/unicode') return 'str';
  return name === '!vault-encrypted' ? '!vault' : name;
}

export function readScalar(type: string, text: string, span: Span): Value {
  const read = SCALAR_READERS.get(type);
  if (!read) throw unsupportedTag(type, 'a single value', span);
  const value = read(text);
  if (value === undefined) throw yamlError(`this is not a valid ${type}`, span, 'quote it if it is meant as text');
  return value;
}

export function applyCollectionTag(tag: string, collection: List | Dict, span: Span): Value {
  if (tag === '!' || tag === '!unsafe' || tag === (isDict(collection) ? 'map' : 'seq')) return collection;
  if (tag === 'set' && isDict(collection)) return [...collection.keys()];
  if ((tag === 'omap' || tag === 'pairs') && isList(collection) && collection.every(isPair)) {
    return collection.flatMap((pair) => Array.from(pair, (entry) => tuple(entry)));
  }
  throw unsupportedTag(tag, isDict(collection) ? 'a mapping' : 'a list', span);
}

const isPair = (item: Value): item is Dict => isDict(item) && item.size === 1;

function unsupportedTag(tag: string, what: string, span: Span): Error {
  const written = span.file.secret ? '' : ` ${tag.startsWith('!') ? tag : `!!${tag}`}`;
  return yamlError(`the tag${written} cannot be used on ${what}`, span, 'quote a value that starts with !');
}
