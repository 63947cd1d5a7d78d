import { FettleError } from '../values/diagnostic.ts';

const MARKER = '$ANSIBLE_VAULT';
const STARTS_AS_VAULT = /^(?:\xef\xbb\xbf|\ufeff)?\$ANSIBLE_VAULT/;
const HEX = /^[\da-f]*$/i;
const LINE = /.{1,80}/g;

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

export function parseEnvelope(vault: Uint8Array | string): Envelope {
  const text = (typeof vault === 'string' ? vault : Buffer.from(vault).toString()).trim();
  const header = /^.*/.exec(text)?.[0] ?? '';
  const [marker, version, cipher, label] = header.split(';').map((field) => field.trim());
  if (marker !== MARKER) throw new FettleError({ code: 'not-a-vault', summary: 'it is not encrypted with vault' });
  if ((version !== '1.1' && version !== '1.2') || cipher !== 'AES256') {
    const hint = 'fettle reads formats 1.1 and 1.2 with AES256; an inline value must start with "!vault |"';
    throw new FettleError({ code: 'vault-format', summary: 'its vault header is not one that is known', hint });
  }
  const fields = fromHex(text.slice(header.length).replace(/\s+/g, '')).toString('latin1').split('\n');
  const [salt, mac, ciphertext] = fields.map(fromHex);
  if (!salt || mac?.length !== 32 || !ciphertext?.length || ciphertext.length % 16 !== 0) throw damaged();
  return { label, salt, mac, ciphertext };
}

export function formatEnvelope({ label, salt, mac, ciphertext }: Envelope): string {
  const header = label === undefined ? `${MARKER};1.1;AES256` : `${MARKER};1.2;AES256;${label}`;
  const fields = [salt, mac, ciphertext].map((field) => field.toString('hex')).join('\n');
  return `${header}\n${Buffer.from(fields).toString('hex').replace(LINE, '$&\n')}`;
}

function fromHex(text: string): Buffer {
  if (text.length % 2 !== 0 || !HEX.test(text)) throw damaged();
  return Buffer.from(text, 'hex');
}

function damaged(): FettleError {
  return new FettleError({
    code: 'vault-damaged',
    summary: 'the vault is damaged: part of it is missing or is not hexadecimal',
    hint: 'look for a merge conflict or a lost line, or restore it from version control',
  });
}
