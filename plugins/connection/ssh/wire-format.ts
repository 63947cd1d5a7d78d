import { createHash } from 'node:crypto';

/** The first `count` length-prefixed strings, of which SSH's keys and messages are made. */
export function readStrings(bytes: Buffer, count: number): Buffer[] {
  const strings: Buffer[] = [];
  for (let at = 0; strings.length < count && at + 4 <= bytes.length; ) {
    const end = at + 4 + bytes.readUInt32BE(at);
    strings.push(bytes.subarray(at + 4, end));
    at = end;
  }
  return strings;
}

export const typeOfKey = (key: Buffer): string => readStrings(key, 1).join('');

export const fingerprint = (key: Buffer): string =>
  `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`;

/** Whether it is an RSA key of fewer than `bits` bits. */
export function isShortRsa(key: Buffer, bits = 1024): boolean {
  const [type, , modulus] = readStrings(key, 3);
  return String(type) === 'ssh-rsa' && BigInt(`0x0${modulus?.toString('hex') ?? ''}`).toString(2).length < bits;
}
