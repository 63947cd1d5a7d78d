import { nodeCrypto } from '../helpers/node-crypto.ts';
import { deriveKeys } from './derived-keys.ts';
import { type Envelope, formatEnvelope } from './envelope.ts';

// The format: PBKDF2 gives two keys and a counter; the padded text is encrypted with AES-256-CTR, then signed by HMAC.

const BLOCK = 16;

export interface SealOptions {
  readonly label?: string;
  /** Random unless it is given. */
  readonly salt?: string;
}

export function seal(plaintext: Uint8Array, password: Uint8Array, { label, salt: fixed }: SealOptions = {}): string {
  const salt = fixed ? Buffer.from(fixed) : nodeCrypto().randomBytes(32);
  const keys = useKeys(deriveKeys(password, salt));
  const padding = BLOCK - (plaintext.length % BLOCK);
  const ciphertext = keys.transform(Buffer.concat([plaintext, Buffer.alloc(padding, padding)]));
  return formatEnvelope({ label, salt, mac: keys.sign(ciphertext), ciphertext });
}

/** Undefined when the password is wrong or the vault was altered; the two cannot be told apart. */
export function unseal({ mac, ciphertext }: Envelope, derived: Buffer): Buffer | undefined {
  const keys = useKeys(derived);
  if (!nodeCrypto().timingSafeEqual(keys.sign(ciphertext), mac)) return undefined;
  const padded = keys.transform(ciphertext);
  return padded.subarray(0, padded.length - padded.readUInt8(padded.length - 1));
}

function useKeys(keys: Buffer) {
  return {
    /** In counter mode, encrypting and decrypting are the same operation. */
    transform: (data: Buffer) =>
      nodeCrypto().createCipheriv('aes-256-ctr', keys.subarray(0, 32), keys.subarray(64)).update(data),
    sign: (data: Buffer) => nodeCrypto().createHmac('sha256', keys.subarray(32, 64)).update(data).digest(),
  };
}
