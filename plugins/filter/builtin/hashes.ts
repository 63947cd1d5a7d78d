import { createHash, getHashes } from 'node:crypto';
import { hashPassword } from 'fettle/internal';
import { defineFilter, expectString, optional, str, textToBytes, type Value, valueError } from 'fettle/plugin';
import { wholeNumber } from '../shared/parameters.ts';

const ANSIBLE_UUID_NAMESPACE = Buffer.from('361e6d51faec444a9079341386da8e2e', 'hex');
/** Where Python's name is not OpenSSL's. */
const DIGEST_NAMES = new Map([
  ['blake2b', 'blake2b512'],
  ['blake2s', 'blake2s256'],
]);
const SCHEME_NAMES = new Map([
  ['md5', 'md5_crypt'],
  ['blowfish', 'bcrypt'],
  ['sha256', 'sha256_crypt'],
  ['sha512', 'sha512_crypt'],
]);

const bytesOf = (value: Value) => (value instanceof Uint8Array ? value : textToBytes(str(value)));
const hexDigest = (algorithm: string, bytes: Uint8Array) => createHash(algorithm).update(bytes).digest('hex');
const digestFilter = (algorithm: string) =>
  defineFilter({
    doc: `The input's ${algorithm} digest.`,
    input: bytesOf,
    run: (bytes) => hexDigest(algorithm, bytes),
  });

function digestName(value: Value): string {
  const given = expectString(value).toLowerCase().replaceAll('_', '-');
  const name = DIGEST_NAMES.get(given) ?? given.replace(/^sha2?-(?=\d+$)/, 'sha');
  // SHAKE has no length of its own, so Ansible cannot use it.
  if (getHashes().includes(name) && !name.startsWith('shake')) return name;
  throw valueError(`there is no hash type '${given}'`, 'common ones are md5, sha1, sha256 and sha512');
}

function uuidBytes(value: Value): Buffer {
  const hex = expectString(value).replace(/^urn:uuid:|[{}-]/g, '');
  if (!/^[\da-f]{32}$/i.test(hex)) throw valueError('it is not a UUID');
  return Buffer.from(hex, 'hex');
}

/** Version 5, which is made from a name. */
function uuidOf(name: Uint8Array, namespace: Buffer): string {
  const bytes = createHash('sha1').update(namespace).update(name).digest();
  bytes[6] = (bytes.readUInt8(6) & 0x0f) | 0x50;
  bytes[8] = (bytes.readUInt8(8) & 0x3f) | 0x80;
  return bytes.toString('hex', 0, 16).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

export default {
  md5: digestFilter('md5'),
  sha1: digestFilter('sha1'),
  checksum: digestFilter('sha1'),

  hash: defineFilter({
    doc: "The input's digest, by default SHA-1.",
    input: bytesOf,
    parameters: { hashtype: optional(digestName, 'sha1') },
    run: (bytes, { hashtype }) => hexDigest(hashtype, bytes),
  }),

  to_uuid: defineFilter({
    doc: 'A UUID that is always the same for the same input.',
    input: bytesOf,
    parameters: { namespace: optional(uuidBytes, ANSIBLE_UUID_NAMESPACE) },
    run: (name, { namespace }) => uuidOf(name, namespace),
  }),

  password_hash: defineFilter({
    doc: 'A password hashed for /etc/shadow: sha512, sha256, md5 or bcrypt.',
    input: expectString,
    parameters: {
      hashtype: optional(expectString, 'sha512'),
      salt: optional(str),
      salt_size: optional(wholeNumber),
      rounds: optional(wholeNumber),
      ident: optional(str),
    },
    run: (password, { hashtype, salt_size, ...options }, context) =>
      context.wait(async () => {
        return hashPassword(password, SCHEME_NAMES.get(hashtype) ?? hashtype, { ...options, saltSize: salt_size });
      }),
  }),
};
