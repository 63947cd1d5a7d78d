import { isUtf8 } from 'node:buffer';

// Python's surrogateescape: a byte that is not part of valid UTF-8 becomes U+DC80..U+DCFF, and back.

const VALID_RUN_OR_BYTE =
  /((?:[\0-\x7f]|[\xc2-\xdf][\x80-\xbf]|\xe0[\xa0-\xbf][\x80-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]{2}|\xed[\x80-\x9f][\x80-\xbf]|\xf0[\x90-\xbf][\x80-\xbf]{2}|[\xf1-\xf3][\x80-\xbf]{3}|\xf4[\x80-\x8f][\x80-\xbf]{2}){1,4096})|./gs;
const ESCAPED_BYTE = /([\udc80-\udcff])/u;

export function bytesToText(bytes: Uint8Array): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (isUtf8(buffer)) return buffer.toString();
  return buffer
    .toString('latin1')
    .replace(VALID_RUN_OR_BYTE, (byte, run?: string) =>
      run ? Buffer.from(run, 'latin1').toString() : String.fromCharCode(0xdc00 + byte.charCodeAt(0)),
    );
}

export function textToBytes(text: string): Buffer {
  if (!ESCAPED_BYTE.test(text)) return Buffer.from(text);
  const parts = text.split(ESCAPED_BYTE);
  return Buffer.concat(parts.map((part, i) => (i % 2 ? Buffer.of(part.charCodeAt(0) - 0xdc00) : Buffer.from(part))));
}
