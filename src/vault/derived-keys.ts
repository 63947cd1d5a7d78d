import { promisify } from 'node:util';
import { getOrAdd } from '../helpers/memoize.ts';
import { nodeCrypto } from '../helpers/node-crypto.ts';

const PBKDF2 = [10_000, 80, 'sha256'] as const;

/** The two keys and the counter of a vault, end to end. It is slow by design. */
export const deriveKeys = (password: Uint8Array, salt: Buffer): Buffer =>
  nodeCrypto().pbkdf2Sync(password, salt, ...PBKDF2);

/** Derives the keys for each password and salt once. */
export class DerivedKeys {
  readonly #known = new Map<string, Buffer>();
  readonly #underWay = new Map<string, Promise<void>>();

  get(password: Buffer, salt: Buffer): Buffer {
    return getOrAdd(this.#known, nameOf(password, salt), () => deriveKeys(password, salt));
  }

  /** Does the work of `get` in another thread. Undefined if it has been done. */
  prepare(password: Buffer, salt: Buffer): Promise<void> | undefined {
    const name = nameOf(password, salt);
    if (this.#known.has(name)) return undefined;
    return getOrAdd(this.#underWay, name, async () => {
      this.#known.set(name, await promisify(nodeCrypto().pbkdf2)(password, salt, ...PBKDF2));
    });
  }
}

const nameOf = (password: Buffer, salt: Buffer) => `${password.toString('hex')} ${salt.toString('hex')}`;
