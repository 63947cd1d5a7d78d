import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { unlessItFails } from '../../helpers/unless-it-fails.ts';

const [CIPHER, NONCE_BYTES, TAG_BYTES] = ['aes-256-gcm', 12, 16] as const;

/** Encrypts under a key of 32 bytes. The `header` stays outside, but cannot be changed either. */
export function seal(key: Buffer, bytes: Uint8Array, header: string): Buffer {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, key, nonce).setAAD(Buffer.from(header));
  const encrypted = [cipher.update(bytes), cipher.final()];
  return Buffer.concat([nonce, cipher.getAuthTag(), ...encrypted]);
}

/** Undefined if the key is another, or anything was altered. */
export function unseal(key: Buffer, sealed: Buffer, header: string): Buffer | undefined {
  return unlessItFails(() => {
    const decipher = createDecipheriv(CIPHER, key, sealed.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAAD(Buffer.from(header)).setAuthTag(sealed.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]);
  });
}
