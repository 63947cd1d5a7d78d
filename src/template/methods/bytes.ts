import { decodeBytes } from '../../values/encodings.ts';
import { expectString } from '../../values/expect.ts';
import { optional } from '../parameters.ts';
import { methodsOn, methodTable } from './method.ts';

const method = methodsOn<Uint8Array>();

export const ENCODING_PARAMETERS = {
  encoding: optional(expectString, 'utf-8'),
  errors: optional(expectString, 'strict'),
};

export const BYTES_METHODS = methodTable({
  decode: method(ENCODING_PARAMETERS, (bytes, { encoding, errors }) => decodeBytes(bytes, encoding, errors)),
  hex: method({}, (bytes) => Buffer.from(bytes).toString('hex')),
});
