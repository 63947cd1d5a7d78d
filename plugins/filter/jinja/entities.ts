import { decodeBytes } from 'fettle/internal';

/** The names of U+00A0 to U+00FF, in order. */
const LATIN1 = `nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn sup2 sup3 acute
micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave Aacute Acirc Atilde Auml Aring AElig Ccedil
Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash Ugrave Uacute
Ucirc Uuml Yacute THORN szlig agrave aacute acirc atilde auml aring aelig ccedil egrave eacute ecirc euml igrave iacute
icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide oslash ugrave uacute ucirc uuml yacute thorn yuml`;

const OTHERS = `amp& lt< gt> quot" apos' ndash– mdash— lsquo‘ rsquo’ ldquo“ rdquo” bull• hellip… euro€ trade™ larr← rarr→`;

const NAMED = new Map([
  ...LATIN1.split(/\s/).map((name, index) => [name, String.fromCharCode(0xa0 + index)] as const),
  ...OTHERS.split(' ').map((entry) => [entry.slice(0, -1), entry.slice(-1)] as const),
]);

/** Numeric references, and the names in common use. Any other name stays as it is written. */
export function unescapeHtml(text: string): string {
  return text.replace(/&(?:#(\d+|x[\da-f]+);?|(\w+);)/gi, (whole, number?: string, name = '') => {
    if (number === undefined) return NAMED.get(name) ?? whole;
    return numberedCharacter(Number(`0${number}`));
  });
}

/** As in HTML, 128 to 159 are those of windows-1252. Python drops other control characters. */
function numberedCharacter(codePoint: number): string {
  if (codePoint === 0 || codePoint > 0x10ffff || (codePoint >= 0xd800 && codePoint <= 0xdfff)) return '\ufffd';
  if (codePoint >= 0x80 && codePoint <= 0x9f) return decodeBytes(Uint8Array.of(codePoint), 'cp1252');
  return String.fromCodePoint(codePoint).replace(/(?![\t\n\f\r])[\p{Cc}\p{NChar}]/u, '');
}
