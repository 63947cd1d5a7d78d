// The body of a sealed HTTP message: MS-WSMV 2.2.9.1.1. It only looks like MIME, so no MIME parser reads it.
import { notUnderstood } from './errors.ts';
import { number } from './ntlm-bytes.ts';
import type { Sealed } from './ntlm-sealing.ts';

const PROTOCOL = 'application/HTTP-SPNEGO-session-encrypted';
const BOUNDARY = 'Encrypted Boundary';
const BEFORE_DATA = 'Content-Type: application/octet-stream\r\n';

export const SOAP_TYPE = 'application/soap+xml;charset=UTF-8';
export const SEALED_TYPE = `multipart/encrypted;protocol="${PROTOCOL}";boundary="${BOUNDARY}"`;

export function writeSealed({ signature, data }: Sealed): Buffer {
  const head = [
    `--${BOUNDARY}`,
    `\tContent-Type: ${PROTOCOL}`,
    `\tOriginalContent: type=${SOAP_TYPE};Length=${data.length}`,
    `--${BOUNDARY}`,
    `\t${BEFORE_DATA}`,
  ].join('\r\n');
  const end = `--${BOUNDARY}--\r\n`;
  return Buffer.concat([Buffer.from(head), number(signature.length, 4), signature, data, Buffer.from(end)]);
}

export function readSealed(body: Buffer): Sealed {
  const headEnd = body.indexOf(BEFORE_DATA);
  const length = /;\s*Length=(\d+)/i.exec(body.toString('latin1', 0, headEnd))?.[1];
  const rest = body.subarray(headEnd + BEFORE_DATA.length);
  if (length === undefined || rest.length < 4) throw notUnderstood('its sealed part is missing');
  const start = 4 + rest.readUInt32LE();
  return { signature: rest.subarray(4, start), data: rest.subarray(start, start + Number(length)) };
}
