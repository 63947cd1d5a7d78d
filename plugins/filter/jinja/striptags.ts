import { decodeHTML } from 'entities/decode';
import { split } from 'fettle/internal';
import { defineFilter, str } from 'fettle/plugin';

/** An opener that is never closed ends the search, which keeps the work linear. */
function withoutSpans(text: string, opener: string, closer: string): string {
  let kept = '';
  for (let at = 0; ; ) {
    const start = text.indexOf(opener, at);
    const end = start < 0 ? -1 : text.indexOf(closer, start);
    if (end < 0) return kept + text.slice(at);
    kept += text.slice(at, start);
    at = end + closer.length;
  }
}

/** Python drops these where HTML's rules keep them. */
const NEVER_DECODED = /[\x01-\x08\x0b\x0e-\x1f\x7f\p{NChar}]/u;

const unescapeHtml = (text: string) =>
  text.replace(/&#?\w+;?/g, (reference) => decodeHTML(reference).replace(NEVER_DECODED, ''));

export default defineFilter({
  doc: 'The text of some HTML, without tags and with single spaces.',
  input: str,
  run: (html) => unescapeHtml(split(withoutSpans(withoutSpans(html, '<!--', '-->'), '<', '>')).join(' ')),
});
