import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { authenticate } from '../../plugins/connection/winrm/ntlm-login.ts';
import { Sealing } from '../../plugins/connection/winrm/ntlm-sealing.ts';
import { rc4 } from '../../plugins/connection/winrm/rc4.ts';
import { readSealed, writeSealed } from '../../plugins/connection/winrm/sealed-body.ts';
import { Unreachable } from '../../src/session/host.ts';

const hex = (text) => Buffer.from(text.replace(/\s/g, ''), 'hex');
const SEEDED = { seed: 22, numRuns: 300 };

const CHALLENGE = hex(`
  4e544c4d53535000 02000000 0c000c0038000000 33828ae2 0123456789abcdef 0000000000000000 2400240044000000
  060070170000000f 530065007200760065007200 02000c0044006f006d00610069006e00 01000c00530065007200760065007200 00000000`);
const LOGIN = { user: 'Domain\\User', password: 'Password' };
const CHANCE = {
  clientChallenge: Buffer.alloc(8, 0xaa),
  sessionKey: Buffer.alloc(16, 0x55),
  timestamp: Buffer.alloc(8),
};

function fieldOf(message, index) {
  const [length, offset] = [message.readUInt16LE(12 + 8 * index), message.readUInt32LE(16 + 8 * index)];
  return message.subarray(offset, offset + length);
}

describe('the test vectors of MS-NLMP 4.2.4', () => {
  test.for(['Password', `${'0'.repeat(32)}:a4f49c406510bdcab6824ee7c30fd852`])('a login with %s', async (password) => {
    const { message } = await authenticate(CHALLENGE, { ...LOGIN, password }, CHANCE);
    expect(fieldOf(message, 0)).toEqual(hex('86c35097ac9cec102554764a57cccc19 aaaaaaaaaaaaaaaa'));
    expect(fieldOf(message, 1)).toEqual(
      hex(`68cd0ab851e51c96aabc927bebef6a1c 0101000000000000 0000000000000000 aaaaaaaaaaaaaaaa 00000000
        02000c0044006f006d00610069006e00 01000c00530065007200760065007200 00000000 00000000`),
    );
    expect([2, 3].map((index) => fieldOf(message, index).toString('utf16le'))).toEqual(['Domain', 'User']);
    expect(fieldOf(message, 5)).toEqual(hex('c5dad2544fc9799094ce1ce90bc9d03e'));
  });

  test('a sealed message', () => {
    expect(new Sealing(CHANCE.sessionKey, 'client-to-server').seal(Buffer.from('Plaintext', 'utf16le'))).toEqual({
      data: hex('54e50165bf1936dc996020c1811b0f06fb5f'),
      signature: hex('01000000 7fb38ec5c55d4976 00000000'),
    });
  });
});

test("RC4 gives RFC 6229's key stream, across calls", () => {
  const cipher = rc4(hex('0102030405060708090a0b0c0d0e0f10'));
  expect(cipher(Buffer.alloc(16))).toEqual(hex('9ac7cc9a609d1ef7b2932899cde41b97'));
  expect(cipher(Buffer.alloc(16))).toEqual(hex('5248c4959014126a6e8a84f11d1a9e1c'));
});

test.for([
  ['sealing', 0x20],
  ['extended session security', 0x8_0000],
  ['128-bit keys', 0x2000_0000],
])('a challenge without %s gets no answer', async ([, flag]) => {
  const weak = Buffer.from(CHALLENGE);
  weak.writeInt32LE(weak.readInt32LE(20) & ~flag, 20);
  await expect(authenticate(weak, LOGIN)).rejects.toMatchObject({ code: 'ntlm-weak' });
});

test('a damaged challenge is answered or refused, and never crashes', async () => {
  const place = fc.nat(CHALLENGE.length - 1);
  const damaged = fc.tuple(fc.array(fc.tuple(place, fc.nat(255))), fc.nat(9)).map(([changes, cut]) => {
    const message = Buffer.from(CHALLENGE);
    for (const [at, value] of changes) message[at] = value;
    return message.subarray(0, message.length - cut * cut);
  });
  const isHandled = (message) => authenticate(message, LOGIN).then(Boolean, (error) => error instanceof Unreachable);
  await fc.assert(fc.asyncProperty(damaged, isHandled), SEEDED);
});

test('sealed messages come through whole, and none can be altered or repeated', () => {
  const pair = () => [0, 1].map(() => new Sealing(CHANCE.sessionKey, 'server-to-client'));
  const messages = fc.array(fc.uint8Array({ minLength: 1 }).map(Buffer.from), { minLength: 1 });
  const property = fc.property(messages, fc.nat(), (all, place) => {
    const [server, client] = pair();
    const bodies = all.map((message) => writeSealed(server.seal(message)));
    expect(bodies.map((body) => client.unseal(readSealed(body)))).toEqual(all);
    expect(() => client.unseal(readSealed(bodies[0]))).toThrow('altered');

    const { signature, data } = readSealed(bodies[0]);
    const part = place % 2 ? signature : data;
    part[(place >> 1) % part.length] ^= 1;
    expect(() => pair()[1].unseal({ signature, data })).toThrow('altered');
  });
  fc.assert(property, SEEDED);
});
