import { valueError } from './expect.ts';
import { bytesToText, textToBytes } from './text.ts';

interface Codec {
  /** Undefined when the encoding cannot hold the text. */
  encode(text: string): Buffer | undefined;
  decode(bytes: Buffer): string;
}

const BOM = '\ufeff';

const UTF8: Codec = { encode: textToBytes, decode: bytesToText };
const UTF16LE: Codec = { encode: (text) => Buffer.from(text, 'utf16le'), decode: (bytes) => bytes.toString('utf16le') };
const UTF16BE: Codec = {
  encode: (text) => Buffer.from(text, 'utf16le').swap16(),
  decode: (bytes) =>
    Buffer.from(bytes.subarray(0, bytes.length & ~1))
      .swap16()
      .toString('utf16le'),
};

/** Encodings with one byte for each character, given the 256 characters. */
function singleByte(table: () => string): Codec {
  return {
    encode(text) {
      const characters = table();
      const codes = Array.from(text, (character) => characters.indexOf(character));
      return codes.includes(-1) ? undefined : Buffer.from(codes);
    },
    decode(bytes) {
      const characters = table();
      return Array.from(bytes, (byte) => characters[byte]).join('');
    },
  };
}

const allBytes = () => Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
const LATIN1 = singleByte(() => allBytes().toString('latin1'));

/** By Python's names, without their hyphens and underscores. */
const CODECS = new Map<string, Codec>([
  ['utf8', UTF8],
  ['utf8sig', { encode: (text) => textToBytes(BOM + text), decode: (bytes) => withoutBom(bytesToText(bytes)) }],
  ['utf16le', UTF16LE],
  ['utf16be', UTF16BE],
  [
    'utf16',
    {
      encode: (text) => UTF16LE.encode(BOM + text),
      decode: (bytes) => withoutBom((bytes[0] === 0xfe && bytes[1] === 0xff ? UTF16BE : UTF16LE).decode(bytes)),
    },
  ],
  ['ascii', singleByte(() => bytesToText(allBytes()))],
  ['latin1', LATIN1],
  ['iso88591', LATIN1],
]);

export function encodeText(text: string, encoding = 'utf-8'): Buffer {
  const bytes = codecNamed(encoding).encode(text);
  if (bytes) return bytes;
  throw valueError(`the text has a character that ${encoding} cannot encode`);
}

export function decodeBytes(bytes: Uint8Array, encoding = 'utf-8'): string {
  return codecNamed(encoding).decode(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength));
}

const withoutBom = (text: string) => (text.startsWith(BOM) ? text.slice(1) : text);

function codecNamed(name: string): Codec {
  const known = CODECS.get(
    name
      .toLowerCase()
      .replace(/[-_ ]/g, '')
      .replace(/^usascii$/, 'ascii'),
  );
  if (known) return known;
  const label = name.replaceAll('_', '-');
  if (!/^(?:cp(?:125\d|866)|windows-125\d|iso-?8859-\d+|koi8-[ru])$/i.test(label)) throw unknownEncoding(name);
  try {
    // Streaming, because Node's shortcut for whole input takes windows-1252 to be Latin-1.
    const characters = new TextDecoder(label).decode(allBytes(), { stream: true });
    return singleByte(() => characters);
  } catch {
    throw unknownEncoding(name);
  }
}

const unknownEncoding = (name: string) => valueError(`the encoding '${name}' is not supported`);
