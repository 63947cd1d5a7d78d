import { nodeCrypto } from '../../helpers/node-crypto.ts';
import { textToBytes } from '../../text/bytes.ts';
import { numeric } from '../compare.ts';
import { valueError, wrongType } from '../expect.ts';
import type { Value } from '../value.ts';

const STATE_SIZE = 624;
const TWIST_OFFSET = 397;
const HASH_MODULUS = 2n ** 61n - 1n;

/** Python's random.Random: the same seed gives the same choices. Without a seed, they come from the system. */
export class PyRandom {
  readonly #next: () => number;

  constructor(seed: Value = null) {
    this.#next =
      seed === null ? () => nodeCrypto().randomBytes(4).readUInt32LE() : mersenneTwister(wordsOf(seedNumber(seed)));
  }

  /** From 0 up to, but not including, a positive `limit`. */
  below(limit: bigint): bigint {
    const size = limit.toString(2).length;
    for (;;) {
      const candidate = this.#bits(size);
      if (candidate < limit) return candidate;
    }
  }

  randrange(start: bigint, stop: bigint, step = 1n): bigint {
    if (step === 0n) throw valueError('the step cannot be zero');
    const count = (stop - start + step + (step > 0n ? -1n : 1n)) / step;
    if (count <= 0n) throw valueError(`there is no number from ${start} up to ${stop}`);
    return start + step * this.below(count);
  }

  choice<T>(items: readonly T[]): T {
    if (items.length === 0) throw valueError('cannot choose from an empty sequence');
    return items[Number(this.below(BigInt(items.length)))] as T;
  }

  shuffled<T>(items: readonly T[]): T[] {
    const result = [...items];
    for (let last = result.length - 1; last > 0; last--) {
      const other = Number(this.below(BigInt(last + 1)));
      [result[last], result[other]] = [result[other] as T, result[last] as T];
    }
    return result;
  }

  #bits(count: number): bigint {
    let result = 0n;
    for (let filled = 0; filled < count; filled += 32) {
      result |= BigInt(this.#next() >>> Math.max(0, 32 - (count - filled))) << BigInt(filled);
    }
    return result;
  }
}

function seedNumber(seed: Value): bigint {
  if (typeof seed === 'string' || seed instanceof Uint8Array) {
    const bytes = typeof seed === 'string' ? textToBytes(seed) : Buffer.from(seed);
    return BigInt(`0x${bytes.toString('hex')}${nodeCrypto().createHash('sha512').update(bytes).digest('hex')}`);
  }
  const number = numeric(seed);
  if (number === undefined || !Number.isFinite(Number(number))) throw wrongType('a number or a string as seed', seed);
  if (typeof seed === 'object') return BigInt.asUintN(64, floatHash(Number(number)));
  return BigInt(number < 0 ? -number : number);
}

/** Python's hash of a float: its value modulo 2^61 - 1, where halving is a rotation. */
function floatHash(float: number): bigint {
  let [whole, halvings] = [Math.abs(float), 0];
  for (; !Number.isInteger(whole); halvings++) whole *= 2;
  const hash = (BigInt(whole) << BigInt(61 - (halvings % 61))) % HASH_MODULUS;
  return float >= 0 ? hash : hash === 1n ? -2n : -hash;
}

function wordsOf(number: bigint): number[] {
  const hex = number.toString(16);
  const words: number[] = [];
  for (let end = hex.length; end > 0; end -= 8) words.push(Number.parseInt(hex.slice(Math.max(0, end - 8), end), 16));
  return words;
}

/** MT19937, as Matsumoto and Nishimura define it. */
function mersenneTwister(key: readonly number[]): () => number {
  const state = initialState(key);
  const at = (index: number) => state[index % STATE_SIZE] ?? 0;
  let index = 0;
  return () => {
    const joined = (at(index) & 0x80000000) | (at(index + 1) & 0x7fffffff);
    let word = at(index + TWIST_OFFSET) ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
    state[index] = word;
    index = (index + 1) % STATE_SIZE;
    word ^= word >>> 11;
    word ^= (word << 7) & 0x9d2c5680;
    word ^= (word << 15) & 0xefc60000;
    return (word ^ (word >>> 18)) >>> 0;
  };
}

function initialState(key: readonly number[]): Uint32Array {
  const state = new Uint32Array(STATE_SIZE);
  const at = (index: number) => state[index] ?? 0;
  const spread = (index: number, factor: number) => Math.imul(at(index - 1) ^ (at(index - 1) >>> 30), factor);
  state[0] = 19650218;
  for (let index = 1; index < STATE_SIZE; index++) state[index] = spread(index, 1812433253) + index;

  let index = 1;
  const mix = (factor: number, addend: number) => {
    state[index] = (at(index) ^ spread(index, factor)) + addend;
    if (++index === STATE_SIZE) [state[0], index] = [at(STATE_SIZE - 1), 1];
  };
  for (let round = 0; round < Math.max(STATE_SIZE, key.length); round++) {
    mix(1664525, (key[round % key.length] ?? 0) + (round % key.length));
  }
  for (let round = 1; round < STATE_SIZE; round++) mix(1566083941, -index);
  state[0] = 0x80000000;
  return state;
}
