import { createHash } from 'node:crypto';
import { ModuleFailure } from 'fettle/plugin';

// Just enough of RFC 9580 to tell keys apart, so that a host needs no GnuPG. No signature is checked here.

/** A primary key with its user ids, subkeys and signatures. */
export interface PublicKey {
  /** In upper case; the primary key's comes first, then the subkeys'. */
  readonly fingerprints: readonly [string, ...string[]];
  /** Seconds since 1970. */
  readonly expires: number;
  readonly bytes: Buffer;
}

interface Packet {
  readonly tag: number;
  readonly body: Buffer;
  readonly bytes: Buffer;
}

const TAG = { signature: 2, secretKey: 5, publicKey: 6, secretSubkey: 7, publicSubkey: 14 };
const ARMORED = /-----BEGIN PGP PUBLIC KEY BLOCK-----(.*?)-----END PGP PUBLIC KEY BLOCK-----/gs;

export const isArmored = (data: Buffer): boolean => data.includes('-----BEGIN PGP PUBLIC KEY BLOCK-----');

/** Undefined when the data is not a series of public keys, armored or not. */
export function tryParseKeys(data: Buffer): PublicKey[] | undefined {
  const packets = packetsOf(isArmored(data) ? dearmor(data.toString('latin1')) : data);
  if (!packets || packets.some(({ tag }) => tag === TAG.secretKey || tag === TAG.secretSubkey)) return undefined;
  const groups: [Packet, ...Packet[]][] = [];
  for (const packet of packets) {
    if (packet.tag === TAG.publicKey && packet.body.length > 5) groups.push([packet]);
    else if (!groups.at(-1)?.push(packet)) return undefined;
  }
  return groups.map(keyOf);
}

export function parseKeys(data: Buffer, source: string): [PublicKey, ...PublicKey[]] {
  const [first, ...others] = tryParseKeys(data) ?? [];
  if (!first) throw new ModuleFailure(`${source} does not hold an OpenPGP public key`);
  return [first, ...others];
}

function dearmor(text: string): Buffer {
  const blocks = Array.from(text.matchAll(ARMORED), ([, block = '']) => {
    const lines = block.split('\n').map((line) => line.trim());
    return Buffer.from(lines.filter((line) => /^[A-Za-z\d+/]+=*$|^==?$/.test(line)).join(''), 'base64');
  });
  return Buffer.concat(blocks);
}

export function armor(bytes: Buffer): string {
  let crc = 0xb704ce;
  for (const byte of bytes) {
    crc ^= byte << 16;
    for (let bit = 0; bit < 8; bit++) crc = crc & 0x800000 ? (crc << 1) ^ 0x1864cfb : crc << 1;
  }
  const lines = bytes.toString('base64').replace(/.{1,64}/g, '$&\n');
  const checksum = Buffer.of(crc >> 16, crc >> 8, crc).toString('base64');
  return `-----BEGIN PGP PUBLIC KEY BLOCK-----\n\n${lines}=${checksum}\n-----END PGP PUBLIC KEY BLOCK-----\n`;
}

function packetsOf(data: Buffer): Packet[] | undefined {
  const packets: Packet[] = [];
  for (let start = 0; start < data.length; ) {
    const first = data.readUInt8(start);
    const isNew = (first & 0x40) !== 0;
    const length = isNew ? lengthAt(data, start + 1) : fixedLengthAt(data, start + 1, 1 << (first & 3));
    if (first < 0x80 || !length || length.next + length.value > data.length) return undefined;
    const end = length.next + length.value;
    const tag = isNew ? first & 0x3f : (first >> 2) & 0xf;
    packets.push({ tag, body: data.subarray(length.next, end), bytes: data.subarray(start, end) });
    start = end;
  }
  return packets;
}

function fixedLengthAt(data: Buffer, at: number, size: number) {
  return size <= 4 && at + size <= data.length ? { value: data.readUIntBE(at, size), next: at + size } : undefined;
}

/** A length of one, two or five bytes. */
function lengthAt(data: Buffer, at: number) {
  const first = data[at] ?? 0;
  if (first === 255) return fixedLengthAt(data, at + 1, 4);
  if (first < 192) return fixedLengthAt(data, at, 1);
  const length = fixedLengthAt(data, at, 2);
  return length && { ...length, value: length.value - (192 << 8) + 192 };
}

function keyOf(packets: readonly [Packet, ...Packet[]]): PublicKey {
  const [primary] = packets;
  const subkeys = packets.filter(({ tag }) => tag === TAG.publicSubkey);
  const own = subkeys[0] ? packets.slice(0, packets.indexOf(subkeys[0])) : packets;
  const lifetimes = own.flatMap((packet) => (packet.tag === TAG.signature ? (lifetimeOf(packet.body) ?? []) : []));
  return {
    fingerprints: [fingerprintOf(primary), ...subkeys.map(fingerprintOf)],
    expires: lifetimes.length > 0 ? primary.body.readUInt32BE(1) + Math.max(...lifetimes) : Number.POSITIVE_INFINITY,
    bytes: Buffer.concat(packets.map(({ bytes }) => bytes)),
  };
}

function fingerprintOf({ body }: Packet): string {
  const version = body[0] ?? 0;
  const size = Buffer.alloc(4);
  size.writeUInt32BE(body.length);
  const prefix = version <= 4 ? [0x99, ...size.subarray(2)] : [0x95 + version, ...size];
  const hash = createHash(version <= 4 ? 'sha1' : 'sha256');
  return hash.update(Buffer.from(prefix)).update(body).digest('hex').toUpperCase();
}

const KEY_LIFETIME = 9;

/** The seconds for which a version 4 signature says that its key is valid. */
function lifetimeOf(signature: Buffer): number | undefined {
  const area = signature[0] === 4 ? fixedLengthAt(signature, 4, 2) : undefined;
  const hashed = area ? signature.subarray(area.next, area.next + area.value) : Buffer.alloc(0);
  for (let part = lengthAt(hashed, 0); part; part = lengthAt(hashed, part.next + part.value)) {
    if (((hashed[part.next] ?? 0) & 0x7f) === KEY_LIFETIME) {
      return fixedLengthAt(hashed, part.next + 1, 4)?.value || undefined;
    }
  }
  return undefined;
}

/** A key id of 8 or 16 digits, or a fingerprint, as people write them; undefined for anything else. */
export function parseKeyId(text: string): string | undefined {
  const id = text.replace(/\s/g, '').replace(/^0x/i, '').toUpperCase();
  return /^(?:[\dA-F]{8}|[\dA-F]{16,})$/.test(id) ? id : undefined;
}

/** A version 4 key's id is the end of its fingerprint, and a later version's is the start. */
export const idOf = (fingerprint: string, digits = 16): string =>
  fingerprint.length === 40 ? fingerprint.slice(-digits) : fingerprint.slice(0, digits);

export const hasId = ({ fingerprints }: PublicKey, id: string): boolean =>
  fingerprints.some((fingerprint) => idOf(fingerprint, id.length) === id);
