import { promisify } from 'node:util';
import { getOrAdd } from '../helpers/memoize.ts';
import { nodeCrypto } from '../helpers/node-crypto.ts';

const PBKDF2 = [10_000, 80, 'sha256'] as const;
/** Half of Node's pool of threads, which also looks up hosts' addresses. */
const MOST_AT_ONCE = 2;

/** The two keys and the counter of a vault, end to end. It is slow by design. */
export const deriveKeys = (password: Uint8Array, salt: Buffer): Buffer =>
  nodeCrypto().pbkdf2Sync(password, salt, ...PBKDF2);

/** Derives the keys for each password and salt once, and in other threads if it is told of them in time. */
export class DerivedKeys {
  readonly #known = new Map<string, Buffer>();
  readonly #expected: (readonly [password: Buffer, salt: Buffer])[] = [];
  #working = 0;

  get(password: Buffer, salt: Buffer): Buffer {
    return getOrAdd(this.#known, nameOf(password, salt), () => deriveKeys(password, salt));
  }

  expect(password: Buffer, salt: Buffer): void {
    this.#expected.push([password, salt]);
    if (this.#working < MOST_AT_ONCE) void this.#work();
  }

  /** Drops the work that has not begun, which would keep the process alive. */
  stop(): void {
    this.#expected.length = 0;
  }

  /** It takes the last first, since `get` will be asked for them from the front. */
  async #work(): Promise<void> {
    this.#working++;
    for (let next = this.#expected.pop(); next; next = this.#expected.pop()) {
      const name = nameOf(...next);
      if (!this.#known.has(name)) this.#known.set(name, await promisify(nodeCrypto().pbkdf2)(...next, ...PBKDF2));
    }
    this.#working--;
  }
}

const nameOf = (password: Buffer, salt: Buffer) => `${password.toString('hex')} ${salt.toString('hex')}`;
