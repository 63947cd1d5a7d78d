import { createPrivateKey, type KeyObject, sign } from 'node:crypto';
import type { ParsedKey } from 'ssh2';
import { parseKey } from 'ssh2/lib/protocol/keyParser.js';
import { readStrings } from './wire-format.ts';

const MAGIC = 'openssh-key-v1\0';
const ECDSA_HASHES: Record<string, string> = {
  'ecdsa-sha2-nistp256': 'sha256',
  'ecdsa-sha2-nistp384': 'sha384',
  'ecdsa-sha2-nistp521': 'sha512',
};

export function parsed(data: Buffer | string, passphrase?: string): ParsedKey | undefined {
  const key = parseKey(data, passphrase);
  return key instanceof Error ? undefined : key;
}

/** OpenSSH's format keeps the public key in the clear, after the cipher, the KDF, its options and a count. */
function publicHalf(text: string): ParsedKey | undefined {
  const body = Buffer.from(/BEGIN OPENSSH PRIVATE KEY-+([^-]+)/.exec(text)?.[1] ?? '', 'base64').subarray(MAGIC.length);
  const header = readStrings(body, 3).reduce((length, field) => length + 4 + field.length, 4);
  const [key] = readStrings(body.subarray(header), 1);
  return key && parsed(key);
}

/** The text of an identity file: a private key, which may be encrypted, or only the public key of one in the agent. */
export class KeyFile {
  /** Undefined for what ssh2 cannot read, such as FIDO and PKCS#8 keys. */
  readonly publicKey?: ParsedKey;
  readonly isEncrypted: boolean;
  /** The user declined to give the passphrase. */
  isGivenUp = false;
  #privateKey?: KeyObject;
  #passphrase?: string;

  constructor(
    private readonly text: string,
    readonly name: string,
    readonly isExposed = false,
  ) {
    const key = parsed(text);
    this.publicKey = key ?? publicHalf(text);
    this.isEncrypted = !key;
    if (key?.isPrivateKey()) this.#privateKey = createPrivateKey(key.getPrivatePEM());
  }

  get canSign(): boolean {
    return this.#privateKey !== undefined;
  }

  /** The one that unlocked it. */
  get passphrase(): string | undefined {
    return this.#passphrase;
  }

  unlock(passphrase: string | undefined): boolean {
    const key = passphrase && !this.canSign ? parsed(this.text, passphrase) : undefined;
    if (key) {
      this.#privateKey = createPrivateKey(key.getPrivatePEM());
      this.#passphrase = passphrase;
    }
    return this.canSign;
  }

  /** ssh2 would parse the key again for every signature, at ten times the cost of signing. */
  sign(data: Buffer, rsaHash?: string): Buffer | undefined {
    return this.#privateKey && sign(rsaHash ?? ECDSA_HASHES[this.publicKey?.type ?? ''], data, this.#privateKey);
  }
}
