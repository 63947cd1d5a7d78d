import { isUtf8 } from 'node:buffer';

// Python's surrogateescape: a byte that is not part of valid UTF-8 becomes U+DC80..U+DCFF, and back.

const VALID_RUN_OR_BYTE =
  /((?:[\0-\x7f]|[\xc2-\xdf][\x80-\xbf]|\xe0[\xa0-\xbf][\x80-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]{2}|\xed[\x80-\x9f][\x80-\xbf]|\xf0[\x90-\xbf][\x80-\xbf]{2}|[\xf1-\xf3][\x80-\xbf]{3}|\xf4[\x80-\x8f][\x80-\xbf]{2}){1,4096})|./gs;
const ESCAPED_BYTE = /[\udc80-\udcff]/gu;
/** Replacing takes many times the memory of the text that it works on. */
const CHUNK = 1 << 16;

/** Reads UTF-8. Each byte that is not valid becomes a lone surrogate, so nothing is lost. */
export function bytesToText(bytes: Uint8Array): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (isUtf8(buffer)) return buffer.toString();
  const parts: string[] = [];
  for (let start = 0, end = 0; start < buffer.length; start = end) {
    end = start + CHUNK;
    // A character has at most three bytes after its first, and must stay in one chunk.
    for (let extra = 0; extra < 3 && ((buffer[end] ?? 0) & 0xc0) === 0x80; extra++) end++;
    parts.push(withEscapes(buffer.subarray(start, end)));
  }
  return parts.join('');
}

function withEscapes(buffer: Buffer): string {
  return buffer
    .toString('latin1')
    .replace(VALID_RUN_OR_BYTE, (byte, run?: string) =>
      run ? Buffer.from(run, 'latin1').toString() : String.fromCharCode(0xdc00 + byte.charCodeAt(0)),
    );
}

/** The inverse of `bytesToText`. */
export function textToBytes(text: string): Buffer {
  if (text.search(ESCAPED_BYTE) < 0) return Buffer.from(text);
  // An escape is three bytes as UTF-8 and one here, so this is room enough.
  const bytes = Buffer.alloc(Buffer.byteLength(text));
  let [length, from] = [0, 0];
  for (const { index } of text.matchAll(ESCAPED_BYTE)) {
    if (index > from) length += bytes.write(text.slice(from, index), length);
    bytes[length++] = text.charCodeAt(index) - 0xdc00;
    from = index + 1;
  }
  return bytes.subarray(0, length + bytes.write(text.slice(from), length));
}
