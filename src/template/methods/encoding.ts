import { unlessRefused } from '../../diagnostics/diagnostic.ts';
import { decodeBytes, encodeText } from '../../formats/codecs.ts';
import { expectString, valueError } from '../../values/expect.ts';
import { escapeCodePoint } from '../../values/repr.ts';
import { optional } from '../model/parameters.ts';

export const ENCODING_PARAMETERS = {
  encoding: optional(expectString, 'utf-8'),
  errors: optional(expectString, 'strict'),
};

/** By the `errors` argument, what is written for a character that an encoding lacks. */
const SUBSTITUTES = new Map<string, (character: string) => string>([
  ['ignore', () => ''],
  ['replace', () => '?'],
  ['backslashreplace', escapeCodePoint],
  ['xmlcharrefreplace', (character) => `&#${character.codePointAt(0)};`],
]);

export function encodeString(text: string, encoding: string, errors: string): Uint8Array {
  const substitute = SUBSTITUTES.get(errors);
  if (!substitute) return encodeText(text, encoding);
  const encodable = (character: string) =>
    unlessRefused(() => encodeText(character, encoding)) ? character : substitute(character);
  return encodeText(text.replace(/[^\0-\x7f]/gu, encodable), encoding);
}

/** A byte that means nothing in the encoding is decoded as a lone surrogate. */
export function decodeStrictly(bytes: Uint8Array, encoding: string, errors: string): string {
  return decodeBytes(bytes, encoding).replace(/\p{Cs}/gu, (byte) => {
    if (errors === 'ignore') return '';
    if (errors === 'replace') return '\ufffd';
    if (errors === 'surrogateescape') return byte;
    throw valueError(`the bytes are not valid ${encoding}`);
  });
}
