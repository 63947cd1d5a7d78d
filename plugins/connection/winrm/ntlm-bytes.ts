import { createHash, createHmac } from 'node:crypto';

export const utf16 = (text: string): Buffer => Buffer.from(text, 'utf16le');

/** Little-endian, as all of NTLM's numbers are. */
export function number(value: number, size: 2 | 4): Buffer {
  const bytes = Buffer.alloc(size);
  bytes.writeUIntLE(value >>> 0, 0, size);
  return bytes;
}

export const md5 = (...parts: Uint8Array[]): Buffer => createHash('md5').update(Buffer.concat(parts)).digest();

export const hmacMd5 = (key: Uint8Array, ...parts: Uint8Array[]): Buffer =>
  createHmac('md5', key).update(Buffer.concat(parts)).digest();
