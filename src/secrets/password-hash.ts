import { memoize } from '../helpers/memoize.ts';
import { nodeCrypto } from '../helpers/node-crypto.ts';
import { textToBytes } from '../text/bytes.ts';
import { valueError } from '../values/expect.ts';
import type { HashWork } from './hash-threads.ts';

export interface PasswordHashOptions {
  /** Random unless it is given. */
  readonly salt?: string;
  readonly saltSize?: number;
  readonly rounds?: number;
  /** The version of bcrypt: 2a, 2b or 2y. */
  readonly ident?: string;
}

interface Scheme {
  readonly saltSize: number;
  /** The defaults are passlib's, so a fixed salt gives the hash that Ansible gives. */
  readonly rounds?: { readonly usual: number; readonly min: number; readonly max: number };
  compute(password: string, salt: string, rounds: number, ident: string): Promise<string>;
}

const ALPHABET = './0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
const LONGEST_PASSWORD = 4096;
/** The rounds that SHA-crypt leaves out of its hash. */
const IMPLICIT_ROUNDS = 5000;

const SCHEMES = new Map<string, Scheme>([
  ['md5_crypt', { saltSize: 8, compute: (password, salt) => md5Crypt('$1$', password, salt) }],
  ['apr_md5_crypt', { saltSize: 8, compute: (password, salt) => md5Crypt('$apr1$', password, salt) }],
  ['sha256_crypt', shaScheme('sha256', 535_000)],
  ['sha512_crypt', shaScheme('sha512', 656_000)],
  ['bcrypt', { saltSize: 22, rounds: { usual: 12, min: 4, max: 31 }, compute: bcrypt }],
]);

/** `scheme` is passlib's name: md5_crypt, apr_md5_crypt, sha256_crypt, sha512_crypt or bcrypt. */
export async function hashPassword(
  password: string,
  scheme: string,
  options: PasswordHashOptions = {},
): Promise<string> {
  const { saltSize, rounds: limits } = schemeNamed(scheme);
  const salt = options.salt || randomSalt(scheme, options.saltSize);
  const rounds = options.rounds || (limits?.usual ?? 0);
  if (!/^[./\dA-Za-z]+$/.test(salt)) throw valueError('a salt may hold only letters, digits, "." and "/"');
  if (salt.length > saltSize) throw valueError(`a salt for ${scheme} has at most ${saltSize} characters`);
  if (!limits && options.rounds) throw valueError(`${scheme} has no number of rounds to set`);
  if (limits && (rounds < limits.min || rounds > limits.max)) {
    throw valueError(`${scheme} takes from ${limits.min} to ${limits.max} rounds`);
  }
  if (password.includes('\0')) throw valueError('a password cannot contain a null character');
  if (password.length > LONGEST_PASSWORD) throw valueError(`a password has at most ${LONGEST_PASSWORD} characters`);
  return computeOnce(JSON.stringify([scheme, password, salt, rounds, options.ident ?? '2b']));
}

export function randomSalt(scheme: string, size?: number): string {
  const length = size || schemeNamed(scheme).saltSize;
  if (length > schemeNamed(scheme).saltSize) throw valueError(`a salt for ${scheme} cannot be that long`);
  // The last character of bcrypt's salt holds only two bits.
  const choices = (index: number) => (scheme === 'bcrypt' && index === length - 1 ? '.Oeu' : ALPHABET);
  return Array.from({ length }, (_, index) => choices(index)[nodeCrypto().randomInt(choices(index).length)]).join('');
}

function schemeNamed(name: string): Scheme {
  const scheme = SCHEMES.get(name);
  if (scheme) return scheme;
  throw valueError(`the hash scheme '${name}' is not supported`, `the schemes are ${[...SCHEMES.keys()].join(', ')}`);
}

/** A hash takes about half a second by design, and every host usually asks for the same one. */
const computeOnce = memoize((request: string) => {
  const [scheme, ...args]: [string, ...Parameters<Scheme['compute']>] = JSON.parse(request);
  return schemeNamed(scheme).compute(...args);
});

async function bcrypt(password: string, salt: string, rounds: number, ident: string): Promise<string> {
  if (salt.length !== 22) throw valueError('a salt for bcrypt has exactly 22 characters');
  if (!['2a', '2b', '2y'].includes(ident)) throw valueError(`bcrypt's ident must be 2a, 2b or 2y`);
  return inThread({ kind: 'bcrypt', password, salt: `$${ident}$${String(rounds).padStart(2, '0')}$${salt}` });
}

function shaScheme(algorithm: 'sha256' | 'sha512', usual: number): Scheme {
  return {
    saltSize: 16,
    rounds: { usual, min: 1000, max: 999_999_999 },
    compute: (password, salt, rounds) => shaCrypt(algorithm, password, salt, rounds),
  };
}

const digestOf = (algorithm: string, parts: readonly Uint8Array[]) =>
  nodeCrypto().hash(algorithm, Buffer.concat(parts), 'buffer');
const stretched = (bytes: Buffer, length: number) => Buffer.alloc(length, bytes);

/** One part for each bit of `number`, lowest first. */
function byBits(number: number, one: Buffer, zero: Buffer): Buffer[] {
  return number === 0 ? [] : [number & 1 ? one : zero, ...byBits(number >> 1, one, zero)];
}

async function md5Crypt(prefix: string, password: string, saltText: string): Promise<string> {
  const [key, salt] = [textToBytes(password), Buffer.from(saltText)];
  const alternate = stretched(digestOf('md5', [key, salt, key]), key.length);
  const bits = byBits(key.length, Buffer.of(0), key.subarray(0, 1));
  const start = digestOf('md5', [key, Buffer.from(prefix), salt, alternate, ...bits]);
  const digest = await grind('md5', start, key, salt, 1000);
  return `${prefix}${saltText}$${encode(digest, [12, 6, 0, 13, 7, 1, 14, 8, 2, 15, 9, 3, 5, 10, 4, 11])}`;
}

async function shaCrypt(algorithm: string, password: string, saltText: string, rounds: number): Promise<string> {
  const [key, salt] = [textToBytes(password), Buffer.from(saltText)];
  const alternate = digestOf(algorithm, [key, salt, key]);
  const start = digestOf(algorithm, [
    key,
    salt,
    stretched(alternate, key.length),
    ...byBits(key.length, alternate, key),
  ]);
  const standIn = (bytes: Buffer, times: number) =>
    stretched(digestOf(algorithm, Array(times).fill(bytes)), bytes.length);
  const digest = await grind(algorithm, start, standIn(key, key.length), standIn(salt, 16 + start.readUInt8()), rounds);
  const setting = rounds === IMPLICIT_ROUNDS ? '' : `rounds=${rounds}$`;
  return `$${algorithm === 'sha256' ? 5 : 6}$${setting}${saltText}$${encode(digest, shaOrder(digest.length))}`;
}

async function grind(algorithm: string, start: Buffer, key: Buffer, salt: Buffer, rounds: number): Promise<Buffer> {
  return Buffer.from(await inThread({ kind: 'crypt', algorithm, start, key, salt, rounds }), 'latin1');
}

const inThread = async (work: HashWork) => (await import('./hash-threads.ts')).hashInThread(work);

/** SHA-crypt writes a byte from each third of the digest in turn, rotating which comes first, and then what is left. */
function shaOrder(size: number): number[] {
  const third = Math.floor(size / 3);
  const direction = size === 64 ? 1 : 2;
  const triples = Array.from({ length: third }, (_, index) =>
    [2, 1, 0].map((place) => index + third * ((place + direction * index) % 3)),
  );
  return [...triples.flat(), ...(size === 64 ? [63] : [30, 31])];
}

/** crypt's base 64, which takes the lowest bits first. */
function encode(digest: Buffer, order: readonly number[]): string {
  const bits = order.reduceRight((sum, index) => (sum << 8n) | BigInt(digest.readUInt8(index)), 0n);
  const length = Math.ceil((order.length * 8) / 6);
  return Array.from({ length }, (_, place) => ALPHABET[Number((bits >> BigInt(6 * place)) & 63n)]).join('');
}
