// Signing and sealing with extended session security and an exchanged key: MS-NLMP 3.4.
import { timingSafeEqual } from 'node:crypto';
import { cannotConnect } from './errors.ts';
import { hmacMd5, md5, number } from './ntlm-bytes.ts';
import { rc4 } from './rc4.ts';

export interface Sealed {
  readonly signature: Buffer;
  readonly data: Buffer;
}

const SIGNATURE_VERSION = 1;

/** One direction of a connection. Its messages must pass through in order, each once. */
export class Sealing {
  readonly #signingKey: Buffer;
  readonly #cipher: (data: Uint8Array) => Buffer;
  #sequence = 0;

  constructor(sessionKey: Buffer, direction: 'client-to-server' | 'server-to-client') {
    const keyFor = (use: string) =>
      md5(sessionKey, Buffer.from(`session key to ${direction} ${use} key magic constant\0`));
    this.#signingKey = keyFor('signing');
    this.#cipher = rc4(keyFor('sealing'));
  }

  seal(message: Buffer): Sealed {
    const data = this.#cipher(message);
    return { data, signature: this.#sign(message) };
  }

  unseal({ data, signature }: Sealed): Buffer {
    const message = this.#cipher(data);
    const expected = this.#sign(message);
    if (signature.length === expected.length && timingSafeEqual(signature, expected)) return message;
    throw cannotConnect('winrm-altered', "the signature of the server's answer is wrong, so it was altered on its way");
  }

  #sign(message: Buffer): Buffer {
    const sequence = number(this.#sequence++, 4);
    const checksum = this.#cipher(hmacMd5(this.#signingKey, sequence, message).subarray(0, 8));
    return Buffer.concat([number(SIGNATURE_VERSION, 4), checksum, sequence]);
  }
}
