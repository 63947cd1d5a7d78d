import { domainToASCII, domainToUnicode } from 'node:url';
import { memoize } from '../helpers/memoize.ts';
import { unlessItFails } from '../helpers/unless-it-fails.ts';
import { bytesToText, textToBytes } from '../text/bytes.ts';
import { decodeEscapes } from '../text/escapes.ts';
import { valueError } from '../values/expect.ts';
import { ascii } from '../values/repr.ts';

/** One of Python's text encodings. A byte that it cannot decode survives as a lone surrogate, as in text.ts. */
export interface Codec {
  decode(bytes: Uint8Array): string;
  encode(text: string): Buffer;
}

const BOM = '\ufeff';
const ESCAPE = 0xdc00;

const utf8: Codec = { decode: bytesToText, encode: textToBytes };

function utf16(bigEndian: boolean): Codec {
  const ordered = (bytes: Buffer) => (bigEndian ? bytes.swap16() : bytes);
  return {
    decode(bytes) {
      if (bytes.length % 2) throw valueError('the data is not UTF-16 text');
      return ordered(Buffer.from(bytes)).toString('utf16le');
    },
    encode: (text) => ordered(Buffer.from(text, 'utf16le')),
  };
}

function utf32(bigEndian: boolean): Codec {
  const ordered = (bytes: Buffer) => (bigEndian ? bytes.swap32() : bytes);
  return {
    decode(bytes) {
      const points = bytes.length % 4 ? undefined : new Uint32Array(new Uint8Array(ordered(Buffer.from(bytes))).buffer);
      if (!points?.every((point) => point <= 0x10ffff)) throw valueError('the data is not UTF-32 text');
      return Array.from(points, (point) => String.fromCodePoint(point)).join('');
    },
    encode: (text) => ordered(Buffer.from(Uint32Array.from(text, (character) => character.codePointAt(0) ?? 0).buffer)),
  };
}

/** Text as it would be written in a Python string, without the quotes. */
const escapes: Codec = {
  decode: (bytes) => decodeEscapes(Buffer.from(bytes).toString('latin1')),
  encode: (text) => Buffer.from(text.replace(/[^ -[\]-~]/gu, (character) => ascii(character).slice(1, -1))),
};

/** Only the labels that need it are converted, since Node would also change case and read numbers as an address. */
const idna: Codec = {
  decode: (bytes) => bytesToText(bytes).replace(/(?<![^.])xn--[^.]*/g, (label) => domainToUnicode(label)),
  encode: (text) => Buffer.from(text.split('.').map(asciiLabel).join('.')),
};

function asciiLabel(label: string): string {
  // Python follows IDNA 2003, which has no ß and no final sigma.
  const converted = /^[\0-\x7f]*$/.test(label)
    ? label
    : domainToASCII(label.replaceAll('ß', 'ss').replaceAll('ς', 'σ'));
  if (converted === '' && label !== '') throw valueError(`'${label}' cannot be part of a domain name`);
  return converted;
}

const withBom = (pick: (bytes?: Uint8Array) => Codec): Codec => ({
  decode: (bytes) =>
    pick(bytes)
      .decode(bytes)
      .replace(/^\ufeff/, ''),
  encode: (text) => pick().encode(BOM + text),
});

const UNICODE = new Map<string, Codec>([
  ['utf8', utf8],
  ['utf', utf8],
  ['u8', utf8],
  ['utf8sig', withBom(() => utf8)],
  ['utf16', withBom((bytes) => utf16(bytes?.[0] === 0xfe && bytes[1] === 0xff))],
  ['utf16le', utf16(false)],
  ['utf16be', utf16(true)],
  ['utf32', withBom((bytes) => utf32(bytes?.[2] === 0xfe && bytes[3] === 0xff))],
  ['utf32le', utf32(false)],
  ['utf32be', utf32(true)],
  ['unicodeescape', escapes],
  ['idna', idna],
]);

/** Throws when the encoding is unknown. */
export const codecFor = memoize((name: string): Codec => {
  const key = name.toLowerCase().replace(/[-_ ]/g, '');
  return UNICODE.get(key) ?? tableCodec(name, characterReader(name, key));
});

export const encodeText = (text: string, encoding = 'utf-8'): Buffer => codecFor(encoding).encode(text);
export const decodeBytes = (bytes: Uint8Array, encoding = 'utf-8'): string => codecFor(encoding).decode(bytes);

/** Python's names that the WHATWG standard spells otherwise. */
const LABELS: Record<string, string> = {
  cp932: 'shift_jis',
  shiftjis: 'shift_jis',
  cp936: 'gbk',
  cp949: 'euc-kr',
  euckr: 'euc-kr',
  cp950: 'big5',
  eucjp: 'euc-jp',
  cp874: 'windows-874',
  macroman: 'macintosh',
  latin9: 'iso-8859-15',
};

/** The character that one or two bytes stand for, if any. */
type CharacterReader = (...bytes: number[]) => string | undefined;

function characterReader(name: string, key: string): CharacterReader {
  if (/^(us)?ascii$/.test(key)) return () => undefined;
  if (/^(latin1?|l1|iso88591)$/.test(key)) return String.fromCharCode;
  const label = LABELS[key] ?? name.replaceAll('_', '-');
  // ISO 2022 has shift states, which a table cannot express.
  const decoder = !label.includes('2022') && unlessItFails(() => new TextDecoder(label));
  if (!decoder) throw valueError(`the encoding '${name}' is not supported`);
  return (...bytes) => {
    // Streaming, because Node's shortcut for whole input takes windows-1252 to be Latin-1.
    const text = decoder.decode(Uint8Array.from(bytes), { stream: true }) + decoder.decode();
    return text.length === 1 && text > '\x7f' && text !== '\ufffd' ? text : undefined;
  };
}

/** For encodings that extend ASCII with characters of one or two bytes. Tables are keyed by bytes as Latin-1 text. */
function tableCodec(name: string, read: CharacterReader): Codec {
  const characters = new Map<string, string>();
  const sequences = new Map<string, string>();
  const learn = (...bytes: number[]) => {
    const character = read(...bytes);
    // A second spelling of a character is left undecoded, so that it is written back as it was.
    if (character === undefined || sequences.has(character)) return character !== undefined;
    characters.set(String.fromCharCode(...bytes), character);
    sequences.set(character, String.fromCharCode(...bytes));
    return true;
  };
  for (let first = 0x80; first <= 0xff; first++) {
    if (!learn(first)) for (let second = 0x40; second <= 0xff; second++) learn(first, second);
  }
  const unknown = (character: string) => {
    const byte = character.charCodeAt(0) - ESCAPE;
    if (byte >= 0x80 && byte <= 0xff) return String.fromCharCode(byte);
    throw valueError(`the text has a character that ${name} cannot encode`);
  };
  return {
    decode: (bytes) => decodeByTable(Buffer.from(bytes).toString('latin1'), characters),
    encode: (text) =>
      Buffer.from(
        text.replace(/[^\0-\x7f]/gu, (character) => sequences.get(character) ?? unknown(character)),
        'latin1',
      ),
  };
}

function decodeByTable(bytes: string, characters: ReadonlyMap<string, string>): string {
  let pairEnd = 0;
  return bytes.replace(/[\x80-\xff]|(?<=[\x80-\xff])[\x40-\x7f]/g, (byte, at: number) => {
    if (at < pairEnd) return '';
    if (byte < '\x80') return byte;
    const pair = at + 1 < bytes.length ? characters.get(bytes.slice(at, at + 2)) : undefined;
    if (pair) pairEnd = at + 2;
    return pair ?? characters.get(byte) ?? String.fromCharCode(ESCAPE + byte.charCodeAt(0));
  });
}
