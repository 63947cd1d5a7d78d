import type { Span } from './diagnostic.ts';

/**
 * Where a range of a loaded string lies in its file. `span` is where the whole of `text` was written, perhaps quoted,
 * indented, folded or escaped; the two are lined up by their visible characters. Gives `span` when they do not line up.
 */
export function spanWithin(span: Span, text: string, start: number, end = start + 1): Span {
  const { file } = span;
  const limit = span.end ?? file.text.length;
  let at = span.start;
  let first: number | undefined;
  for (let index = 0; index < text.length && (index < end || first === undefined); index++) {
    const character = text.charAt(index);
    if (character <= ' ') continue;
    const found = file.text.indexOf(character, at);
    if (found < 0 || found >= limit) return span;
    if (index >= start) first ??= found;
    at = found + 1;
  }
  return { file, start: first ?? at, end: at };
}
