import { createHash, type Hash } from 'node:crypto';
import { Float, PyObject } from '../../values/value.ts';

/**
 * The SHA-256 of a value or of plain data, with templates and `!vault` values as written. A weak secret can be guessed
 * from it, so it is stored only under a key. Saved files hold these: the same value must give the same digest for good.
 */
export function digestOf(value: unknown): string {
  const hash = createHash('sha256');
  feed(hash, value);
  return hash.digest('base64url');
}

function feed(hash: Hash, value: unknown): void {
  // UTF-8 would turn every lone surrogate, which stands for a byte, into the same character.
  const word = (sort: string, text: string) => void hash.update(`${sort} ${text.length} ${text}`, 'utf16le');
  if (value === null || typeof value !== 'object') word(typeof value, String(value));
  else if (value instanceof Float) word('float', String(value.value));
  else if (value instanceof PyObject) word(value.typeName, value.repr());
  else if (value instanceof Uint8Array) {
    word('bytes', String(value.length));
    hash.update(value);
  } else {
    const isList = Array.isArray(value);
    const parts = isList || value instanceof Map ? [...value] : Object.entries(value);
    word(isList ? 'list' : 'dict', String(parts.length));
    for (const part of parts) feed(hash, part);
  }
}
