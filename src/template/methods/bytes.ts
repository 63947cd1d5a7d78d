import { decodeBytes, encodeText } from '../../formats/codecs.ts';
import { expectString, valueError } from '../../values/expect.ts';
import { sameKind } from '../../values/math/arithmetic.ts';
import { isList, type Value } from '../../values/value.ts';
import { checkSize } from '../../values/walk.ts';
import { optional } from '../model/parameters.ts';
import { decodeStrictly, ENCODING_PARAMETERS } from './encoding.ts';
import { type Builtin, bindMethod, type Method, methodsOn, methodTable } from './method.ts';
import { TEXT_METHODS } from './text.ts';

const method = methodsOn<Uint8Array>();

const ONLY_FOR_TEXT =
  /^(?:casefold|encode|format|format_map|is(?:decimal|identifier|numeric|printable)|maketrans|translate)$/;

/** Bytes past ASCII become lone surrogates, which no method takes for letters or spaces. */
function asText(value: Value): Value {
  if (isList(value)) return sameKind(value, value.map(asText));
  return value instanceof Uint8Array ? decodeBytes(value, 'ascii') : value;
}

function asBytes(value: Value): Value {
  if (isList(value)) return sameKind(value, value.map(asBytes));
  return typeof value === 'string' ? encodeText(value, 'ascii') : value;
}

function onBytes(run: Method<string>): Method<Uint8Array> {
  return (bytes, args, keywords) => {
    const named = new Map(Array.from(keywords, ([name, value]) => [name, asText(checkSize(value))]));
    return asBytes(run(decodeBytes(bytes, 'ascii'), checkSize(args).map(asText), named));
  };
}

function fromHex(text: string): Uint8Array {
  if (!/^(?:\s|[\da-f]{2})*$/i.test(text)) throw valueError('the text is not pairs of hexadecimal digits');
  return Buffer.from(text.replace(/\s/g, ''), 'hex');
}

const OWN_METHODS = methodTable({
  decode: method(ENCODING_PARAMETERS, (bytes, { encoding, errors }) => decodeStrictly(bytes, encoding, errors)),
  fromhex: method({ string: expectString }, (_, { string }) => fromHex(string)),
  hex: method({ sep: optional(expectString, '') }, (bytes, { sep }) =>
    Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join(sep),
  ),
});

/** Bytes have most of the methods of text. */
export function bytesMethod(bytes: Uint8Array, name: string): Builtin | undefined {
  const shared = ONLY_FOR_TEXT.test(name) ? undefined : TEXT_METHODS.get(name);
  return bindMethod(shared ? methodTable({ [name]: onBytes(shared) }) : OWN_METHODS, bytes, name);
}
