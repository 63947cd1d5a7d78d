import { StringDecoder } from 'node:string_decoder';
import { FettleError } from '../diagnostics/diagnostic.ts';

const MARKER = '$ANSIBLE_VAULT';
const STARTS_AS_VAULT = /^(?:\xef\xbb\xbf|\ufeff)?\$ANSIBLE_VAULT/;
const HEX = /^[\da-f]*$/i;
const LINE = /.{1,80}/g;
/** A whole number of lines, when its bytes are written in hexadecimal. */
const CHUNK = 40 * 2048;

/** What a vault holds, in format 1.1, or 1.2 when it has a label. */
export interface Envelope {
  readonly label?: string;
  readonly salt: Buffer;
  readonly mac: Buffer;
  readonly ciphertext: Buffer;
}

export function isVault(data: Uint8Array | string): boolean {
  return STARTS_AS_VAULT.test(typeof data === 'string' ? data : Buffer.from(data.subarray(0, 32)).toString('latin1'));
}

/** A vault's text, whole or in chunks. It is four times the size of what it holds, so a large one is never kept whole. */
export type VaultText = Uint8Array | string | Iterable<Uint8Array>;

export function parseEnvelope(vault: VaultText): Envelope {
  let label: string | undefined;
  let fields: FieldReader | undefined;
  for (const chunk of textChunks(vault)) {
    let body = chunk;
    if (!fields) {
      const header = /^\s*.*/.exec(chunk)?.[0] ?? '';
      [label, fields, body] = [labelIn(header), new FieldReader(), chunk.slice(header.length)];
    }
    fields.add(body);
  }
  if (!fields) throw notAVault();
  const [salt, mac, ciphertext] = fields.finish();
  if (!salt || mac?.length !== 32 || !ciphertext?.length || ciphertext.length % 16 !== 0) throw damaged();
  return { label, salt, mac, ciphertext };
}

function* textChunks(vault: VaultText): Generator<string> {
  if (typeof vault === 'string') return yield vault;
  const decoder = new StringDecoder();
  for (const bytes of vault instanceof Uint8Array ? [vault] : vault) {
    for (let at = 0; at < bytes.length; at += CHUNK) yield decoder.write(Buffer.from(bytes.subarray(at, at + CHUNK)));
  }
}

function labelIn(header: string): string | undefined {
  const [marker, version, cipher, label] = header.split(';').map((field) => field.trim());
  if (marker !== MARKER) throw notAVault();
  if ((version !== '1.1' && version !== '1.2') || cipher !== 'AES256') {
    const hint = 'fettle reads formats 1.1 and 1.2 with AES256; an inline value must start with "!vault |"';
    throw new FettleError({ code: 'vault-format', summary: 'its vault header is not one that is known', hint });
  }
  return label;
}

/** The body is hexadecimal, and spells lines that are each a field in hexadecimal again. */
class FieldReader {
  readonly #outer = new HexReader();
  readonly #inner = new HexReader();
  readonly #fields: Buffer[] = [];
  #parts: Buffer[] = [];

  add(text: string): void {
    const lines = this.#outer.read(text.replace(/\s+/g, '')).toString('latin1').split('\n');
    for (const [i, line] of lines.entries()) {
      if (i > 0) this.#endField();
      this.#parts.push(this.#inner.read(line));
    }
  }

  finish(): Buffer[] {
    this.#outer.end();
    this.#endField();
    return this.#fields;
  }

  #endField(): void {
    this.#inner.end();
    this.#fields.push(Buffer.concat(this.#parts));
    this.#parts = [];
  }
}

class HexReader {
  /** The first digit of a byte whose second is in the next chunk. */
  #odd = '';

  read(chunk: string): Buffer {
    const digits = this.#odd + chunk;
    if (!HEX.test(digits)) throw damaged();
    this.#odd = digits.slice(digits.length - (digits.length % 2));
    return Buffer.from(digits, 'hex');
  }

  end(): void {
    if (this.#odd) throw damaged();
  }
}

export function formatEnvelope({ label, salt, mac, ciphertext }: Envelope): string {
  const header = label === undefined ? `${MARKER};1.1;AES256` : `${MARKER};1.2;AES256;${label}`;
  const fields = Buffer.from([salt, mac, ciphertext].map((field) => field.toString('hex')).join('\n'), 'latin1');
  const parts = [`${header}\n`];
  for (let at = 0; at < fields.length; at += CHUNK)
    parts.push(fields.toString('hex', at, at + CHUNK).replace(LINE, '$&\n'));
  return parts.join('');
}

const notAVault = () => new FettleError({ code: 'not-a-vault', summary: 'it is not encrypted with vault' });

function damaged(): FettleError {
  return new FettleError({
    code: 'vault-damaged',
    summary: 'the vault is damaged: part of it is missing or is not hexadecimal',
    hint: 'look for a merge conflict or a lost line, or restore it from version control',
  });
}
