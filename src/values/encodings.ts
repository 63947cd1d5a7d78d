// The text encodings of Python that playbooks name.
import { isUtf8 } from 'node:buffer';
import { decodeEscapes } from './escapes.ts';
import { valueError } from './expect.ts';
import { escapeCodePoint } from './repr.ts';
import { bytesToText, textToBytes } from './text.ts';

interface Codec {
  encode(text: string): Buffer;
  /** A byte that means nothing becomes a lone surrogate, as in text.ts. */
  decode(bytes: Buffer): string;
  /** The characters that it cannot write. */
  readonly foreign: RegExp;
}

const LONE_SURROGATE = /\p{Cs}/gu;
const latin1 = (text: string) => Buffer.from(text, 'latin1');
const evenBytes = (bytes: Buffer) => Buffer.from(bytes.subarray(0, bytes.length & ~1));

const UTF16_LE: Codec = {
  encode: (text) => Buffer.from(text, 'utf16le'),
  decode: (bytes) => bytes.toString('utf16le'),
  foreign: LONE_SURROGATE,
};

const UTF16_BE: Codec = {
  encode: (text) => Buffer.from(text, 'utf16le').swap16(),
  decode: (bytes) => evenBytes(bytes).swap16().toString('utf16le'),
  foreign: LONE_SURROGATE,
};

const UTF8: Codec = { encode: textToBytes, decode: bytesToText, foreign: LONE_SURROGATE };

const CODECS: Readonly<Record<string, Codec>> = {
  utf8: UTF8,
  utf8sig: {
    ...UTF8,
    encode: (text) => textToBytes(`\ufeff${text}`),
    decode: (bytes) => bytesToText(bytes).replace(/^\ufeff/, ''),
  },
  utf16le: UTF16_LE,
  utf16be: UTF16_BE,
  utf16: {
    ...UTF16_LE,
    encode: (text) => UTF16_LE.encode(`\ufeff${text}`),
    decode: (bytes) =>
      (bytes[0] === 0xfe && bytes[1] === 0xff ? UTF16_BE : UTF16_LE).decode(bytes).replace(/^\ufeff/, ''),
  },
  ascii: {
    encode: latin1,
    decode: (bytes) => bytes.toString('latin1').replace(/[^\0-\x7f]/g, (byte) => bytesToText(latin1(byte))),
    foreign: /[^\0-\x7f]/gu,
  },
  latin1: { encode: latin1, decode: (bytes) => bytes.toString('latin1'), foreign: /[^\0-\xff]/gu },
  unicodeescape: {
    encode: (text) =>
      latin1(
        text.replace(/[^ -[\]-~]/gu, (c) =>
          /[\\\n\r\t]/.test(c) ? JSON.stringify(c).slice(1, -1) : escapeCodePoint(c),
        ),
      ),
    decode: (bytes) => decodeEscapes(bytes.toString('latin1')),
    foreign: /[^\s\S]/g,
  },
};

const ALIASES: Readonly<Record<string, string>> = {
  u8: 'utf8',
  usascii: 'ascii',
  iso88591: 'latin1',
  latin: 'latin1',
  l1: 'latin1',
};

/** A one-byte encoding that ICU knows: cp1252, iso-8859-15, koi8-r. */
function singleByteCodec(encoding: string): Codec | undefined {
  const label = encoding
    .toLowerCase()
    .replaceAll('_', '-')
    .replace(/^cp(?=125\d$)/, 'windows-');
  if (!/^(?:windows-125[0-8]|iso-?8859-(?:[2-8]|1[0345])|koi8-[ru]|cp866)$/.test(label)) return undefined;
  const characters = new TextDecoder(label).decode(
    Uint8Array.from({ length: 256 }, (_, byte) => byte),
    { stream: true },
  );
  return {
    encode: (text) => Buffer.from(Array.from(text, (character) => characters.indexOf(character))),
    decode: (bytes) => Array.from(bytes, (byte) => characters[byte]).join(''),
    foreign: new RegExp(`[^${characters.replace(/[\\\]^-]/g, '\\$&')}]`, 'gu'),
  };
}

function codecOf(encoding: string): Codec {
  const name = encoding.toLowerCase().replace(/[-_ ]/g, '');
  const key = Object.hasOwn(ALIASES, name) ? (ALIASES[name] ?? name) : name;
  const codec = Object.hasOwn(CODECS, key) ? CODECS[key] : singleByteCodec(encoding);
  if (!codec) throw valueError(`the encoding '${encoding}' is not supported`);
  return codec;
}

/** Python's `str.encode`. `errors` says what becomes of a character that the encoding lacks. */
export function encodeString(text: string, encoding: string, errors = 'strict'): Buffer {
  const codec = codecOf(encoding);
  const substitute = (character: string) => {
    if (errors === 'ignore') return '';
    if (errors === 'replace') return '?';
    if (errors === 'backslashreplace') return escapeCodePoint(character);
    if (errors === 'xmlcharrefreplace') return `&#${character.codePointAt(0)};`;
    if (errors === 'surrogateescape' && codec.encode === UTF8.encode) return character;
    throw valueError(`${encoding} cannot encode the character ${escapeCodePoint(character)}`);
  };
  return codec.encode(text.replace(codec.foreign, substitute));
}

/** Python's `bytes.decode`. */
export function decodeBytes(bytes: Uint8Array, encoding: string, errors = 'strict'): string {
  const codec = codecOf(encoding);
  if (codec === UTF8 && (errors === 'replace' || isUtf8(bytes))) return Buffer.from(bytes).toString();
  return codec.decode(Buffer.from(bytes)).replace(LONE_SURROGATE, (byte) => {
    if (errors === 'ignore') return '';
    if (errors === 'replace') return '\ufffd';
    if (errors === 'surrogateescape') return byte;
    throw valueError(`the bytes are not valid ${encoding}`);
  });
}
