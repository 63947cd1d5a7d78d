import { type Span, sourceText } from 'fettle/internal';
import { isDict, isList, type Value } from 'fettle/plugin';

/** An inventory is the project's own writing, so the templates in its strings are live. Tuples become lists. */
export function withTemplates(value: Value, span?: Span): Value {
  if (typeof value === 'string') return sourceText(value, span);
  if (isList(value)) return value.map((item) => withTemplates(item, span));
  if (isDict(value)) return new Map(Array.from(value, ([key, item]) => [key, withTemplates(item, span)]));
  return value;
}
