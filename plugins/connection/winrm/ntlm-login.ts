// The three messages of an NTLMv2 login. Numbers in brackets are sections of MS-NLMP.
import { randomBytes } from 'node:crypto';
import { md4 } from 'hash-wasm';
import { cannotConnect, notUnderstood } from './errors.ts';
import { hmacMd5, number, utf16 } from './ntlm-bytes.ts';
import { rc4 } from './rc4.ts';

const SIGNATURE = Buffer.from('NTLMSSP\0');
const MessageType = { negotiate: 1, challenge: 2, authenticate: 3 };

/** [2.2.2.5] */
const Flag = {
  unicode: 0x1,
  requestTarget: 0x4,
  sign: 0x10,
  seal: 0x20,
  ntlm: 0x200,
  alwaysSign: 0x8000,
  extendedSecurity: 0x8_0000,
  targetInfo: 0x80_0000,
  version: 0x200_0000,
  key128: 0x2000_0000,
  keyExchange: 0x4000_0000,
  key56: 0x8000_0000,
};
const OFFERED = Object.values(Flag).reduce((all, flag) => all | flag);
/** Every supported Windows agrees to these. Without them, someone in between could choose weak keys. */
const REQUIRED = Flag.unicode | Flag.sign | Flag.seal | Flag.extendedSecurity | Flag.key128 | Flag.keyExchange;
/** No version of Windows, and revision 15 of the protocol [2.2.2.10]. */
const VERSION = Buffer.from([0, 0, 0, 0, 0, 0, 0, 15]);

/** [2.2.2.1] */
const Pair = { end: 0, flags: 6, timestamp: 7, targetName: 9, channelBindings: 10 };
const HAS_MIC = 0x2;
const MIC_OFFSET = 72;
const PAYLOAD_OFFSET = MIC_OFFSET + 16;

const MS_FROM_1601_TO_1970 = 11_644_473_600_000n;

export interface NtlmLogin {
  /** `name`, `DOMAIN\name` or `name@domain`. */
  readonly user: string;
  readonly password: string;
  /** Such as `http/host`. */
  readonly service?: string;
  readonly channelBinding?: Buffer;
}

/** What differs from one login to the next. */
interface Chance {
  readonly clientChallenge: Buffer;
  readonly sessionKey: Buffer;
  readonly timestamp: Buffer;
}

export const NEGOTIATE_MESSAGE = Buffer.concat([
  SIGNATURE,
  number(MessageType.negotiate, 4),
  number(OFFERED, 4),
  ...placesOf([Buffer.alloc(0), Buffer.alloc(0)], 40),
  VERSION,
]);

/** The answer to the server's challenge, and the key that the two then share [3.1.5.1.2, 3.3.2]. */
export async function authenticate(challengeMessage: Buffer, login: NtlmLogin, chance = freshChance()) {
  const { flags, serverChallenge, pairs } = readChallenge(challengeMessage);
  if ((flags & REQUIRED) !== REQUIRED) {
    throw cannotConnect('ntlm-weak', 'the server does not offer NTLMv2 session security with 128-bit keys');
  }
  const serverTime = pairs.get(Pair.timestamp);
  if (serverTime) pairs.set(Pair.flags, number((pairs.get(Pair.flags)?.readUInt32LE() ?? 0) | HAS_MIC, 4));
  // These two are the client's word alone, whatever the challenge holds.
  pairs.delete(Pair.targetName);
  pairs.delete(Pair.channelBindings);
  if (login.service) pairs.set(Pair.targetName, utf16(login.service));
  if (login.channelBinding) pairs.set(Pair.channelBindings, login.channelBinding);

  const [, domain = '', user = ''] = /^(?:([^\\]*)\\)?(.*)$/s.exec(login.user) ?? [];
  const key = hmacMd5(await passwordHash(login.password), utf16(upperCase(user) + domain));
  const { clientChallenge, sessionKey } = chance;
  const claims = Buffer.concat([
    Buffer.from([1, 1, 0, 0, 0, 0, 0, 0]),
    serverTime ?? chance.timestamp,
    clientChallenge,
    Buffer.alloc(4),
    ...Array.from(pairs, ([id, value]) => Buffer.concat([number(id, 2), number(value.length, 2), value])),
    Buffer.alloc(8),
  ]);
  const proof = hmacMd5(key, serverChallenge, claims);
  const payload = [
    serverTime ? Buffer.alloc(24) : Buffer.concat([hmacMd5(key, serverChallenge, clientChallenge), clientChallenge]),
    Buffer.concat([proof, claims]),
    utf16(domain),
    utf16(user),
    utf16(''),
    rc4(hmacMd5(key, proof))(sessionKey),
  ];
  const message = Buffer.concat([
    SIGNATURE,
    number(MessageType.authenticate, 4),
    ...placesOf(payload, PAYLOAD_OFFSET),
    number(flags & OFFERED, 4),
    VERSION,
    Buffer.alloc(16),
    ...payload,
  ]);
  if (serverTime) hmacMd5(sessionKey, NEGOTIATE_MESSAGE, challengeMessage, message).copy(message, MIC_OFFSET);
  return { message, sessionKey };
}

function freshChance(): Chance {
  const timestamp = Buffer.alloc(8);
  timestamp.writeBigUInt64LE((BigInt(Date.now()) + MS_FROM_1601_TO_1970) * 10_000n);
  return { clientChallenge: randomBytes(8), sessionKey: randomBytes(16), timestamp };
}

/** As with Ansible, the two hashes of a password may stand in for it. */
async function passwordHash(password: string): Promise<Buffer> {
  const given = /^[\da-f]{32}:([\da-f]{32})$/i.exec(password)?.[1];
  return Buffer.from(given ?? (await md4(utf16(password))), 'hex');
}

/** Windows maps one character to one, so "ß" stays. */
const upperCase = (text: string) =>
  text.replace(/./gs, (character) => (character.toUpperCase().length === 1 ? character.toUpperCase() : character));

/** Each field's length, twice, and its offset. */
function placesOf(fields: readonly Buffer[], start: number): Buffer[] {
  let offset = start;
  return fields.map(({ length }) => {
    offset += length;
    return Buffer.concat([number(length, 2), number(length, 2), number(offset - length, 4)]);
  });
}

/** [2.2.1.2] */
function readChallenge(message: Buffer) {
  const malformed = () => notUnderstood('it is not an NTLM challenge');
  const start = Buffer.concat([SIGNATURE, number(MessageType.challenge, 4)]);
  if (message.length < 48 || !message.subarray(0, start.length).equals(start)) throw malformed();
  let rest = message.subarray(message.readUInt32LE(44)).subarray(0, message.readUInt16LE(40));
  const pairs = new Map<number, Buffer>();
  for (;;) {
    if (rest.length < 4) throw malformed();
    const [id, length] = [rest.readUInt16LE(0), rest.readUInt16LE(2)];
    if (id === Pair.end) break;
    if (id === Pair.flags && length !== 4) throw malformed();
    pairs.set(id, rest.subarray(4, 4 + length));
    rest = rest.subarray(4 + length);
  }
  return { flags: message.readUInt32LE(20), serverChallenge: message.subarray(24, 32), pairs };
}
