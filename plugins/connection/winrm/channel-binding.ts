// Ties a login to the server's certificate, so that it is of no use on another connection: RFC 5929, section 4.
import { createHash } from 'node:crypto';
import { md5, number } from './ntlm-bytes.ts';

/** The identifiers of each hash, as signatures with RSA, ECDSA and RSA-PSS name it. All others bind with SHA-256. */
const HASHES = {
  sha224: ['2a864886f70d01010e', '2a8648ce3d040301', '608648016503040204'],
  sha384: ['2a864886f70d01010c', '2a8648ce3d040303', '608648016503040202'],
  sha512: ['2a864886f70d01010d', '2a8648ce3d040304', '608648016503040203'],
};

/** `certificate` is in DER. */
export function channelBinding(certificate: Buffer): Buffer {
  const algorithm = signatureAlgorithm(certificate);
  const named = Object.entries(HASHES).find(([, ids]) => ids.some((id) => algorithm.includes(id, 0, 'hex')));
  const hash = createHash(named?.[0] ?? 'sha256').update(certificate);
  const data = Buffer.concat([Buffer.from('tls-server-end-point:'), hash.digest()]);
  // GSS-API's structure starts with two addresses, which are empty here.
  return md5(Buffer.alloc(16), number(data.length, 4), data);
}

/** The second of a certificate's three parts, which Node 20 does not show. */
function signatureAlgorithm(certificate: Buffer): Buffer {
  const [parts] = firstElement(certificate);
  const [, afterSigned] = firstElement(parts);
  return firstElement(afterSigned)[0];
}

function firstElement(der: Buffer): [content: Buffer, rest: Buffer] {
  const short = der.readUInt8(1);
  const lengthBytes = short < 0x80 ? 0 : short - 0x80;
  const start = 2 + lengthBytes;
  const end = start + (lengthBytes ? der.readUIntBE(2, lengthBytes) : short);
  return [der.subarray(start, end), der.subarray(end)];
}
