// A journal is a header, then lines that each hold some records, then perhaps a line which says that the run finished.
// With a vault password the records are encrypted. Without one they follow a checksum.
import { createHash, randomBytes } from 'node:crypto';
import { FettleError } from '../../diagnostics/diagnostic.ts';
import { unlessItFails } from '../../helpers/unless-it-fails.ts';
import { deriveKeys } from '../../vault/derived-keys.ts';
import type { VaultPassword } from '../../vault/keyring.ts';
import { checkFormat } from '../saved/format.ts';
import { seal, unseal } from '../saved/seal.ts';
import { FORMAT, type JournalRecord } from './records.ts';

export const FINISHED = 'finished';

/** How every header starts. */
const OPENING = JSON.stringify({ format: FORMAT.format }).slice(0, -1);

interface Header {
  /** `check` tells the right password from a wrong one. */
  readonly vault?: { readonly salt: string; readonly check: string };
}

/** Turns records into lines and back. */
export class Lines {
  /** How many lines of records there are so far. Each is bound to its number, so that none can go missing unseen. */
  #count = 0;

  private constructor(
    readonly header: string,
    /** Only of an encrypted journal. */
    readonly keys?: { readonly cipher: Buffer; readonly digests: Buffer },
  ) {}

  static forNewJournal([first]: readonly VaultPassword[]): Lines {
    if (!first) return new Lines(JSON.stringify(FORMAT));
    const salt = randomBytes(32).toString('hex');
    const { check, ...keys } = keysOf(first, salt);
    return new Lines(JSON.stringify({ ...FORMAT, vault: { salt, check } }), keys);
  }

  static following(header: string, passwords: readonly VaultPassword[], path: string): Lines {
    const { vault } = parseHeader(header, path);
    if (!vault) return new Lines(header);
    for (const password of passwords) {
      const { check, ...keys } = keysOf(password, String(vault.salt));
      if (check === vault.check) return new Lines(header, keys);
    }
    throw new FettleError({
      code: 'journal-password',
      summary: `the journal ${path} is encrypted, and ${passwords.length > 0 ? 'the vault password is wrong' : 'no vault password was given'}`,
      hint: 'give the one that the run had, with --ask-vault-pass, --vault-password-file or --vault-id',
    });
  }

  /** `records` are in JSON. */
  write(records: readonly string[]): string {
    const [text, number] = [`[${records.join()}]`, ++this.#count];
    if (!this.keys) return `${checksum(text, number)} ${text}`;
    return seal(this.keys.cipher, Buffer.from(text), `${number}`).toString('base64');
  }

  /** Undefined if the line is not as it was written. */
  read(line: string): JournalRecord[] | undefined {
    const number = ++this.#count;
    const { keys } = this;
    const text = keys
      ? unseal(keys.cipher, Buffer.from(line, 'base64'), `${number}`)?.toString()
      : verified(line, number);
    return text === undefined ? text : JSON.parse(text);
  }
}

export function parseHeader(line: string, path: string): Header {
  const header = unlessItFails(() => JSON.parse(line));
  checkFormat(header, FORMAT, path);
  return header;
}

/** Whether a file without a whole line is a journal that was cut short before its run could begin. */
export const isCutHeader = (text: string): boolean => OPENING.startsWith(text) || text.startsWith(OPENING);

function keysOf({ password }: VaultPassword, salt: string) {
  const derived = deriveKeys(password, Buffer.from(salt, 'hex'));
  return { cipher: derived.subarray(0, 32), digests: derived.subarray(32, 64), check: derived.toString('hex', 64) };
}

const checksum = (text: string, number: number) =>
  createHash('sha256').update(`${number} `).update(text).digest('hex').slice(0, 8);

function verified(line: string, number: number): string | undefined {
  const text = line.slice(line.indexOf(' ') + 1);
  return line.startsWith(`${checksum(text, number)} `) ? text : undefined;
}
