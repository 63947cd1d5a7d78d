import { buffer } from 'node:stream/consumers';
import type { Settings } from '../../config/settings.ts';
import { FettleError } from '../../diagnostics/diagnostic.ts';
import { readWhole } from '../../machine/file-system.ts';
import { writeAtomically } from '../../machine/write-atomically.ts';
import { seal } from '../../vault/cipher.ts';
import type { Keyring, VaultPassword } from '../../vault/keyring.ts';
import { openKeyring, PLAIN_PROMPT, vaultIdsOf } from '../../vault/open-keyring.ts';
import { isTerminal } from '../display/writer.ts';
import type { Io } from '../frame/io.ts';
import { usageError } from '../frame/usage-error.ts';

/** In place of a path: standard input or output. */
export const STANDARD_STREAM = '-';
export const PRIVATE_MODE = 0o600;

/** What the actions of fettle-vault share: passwords, and reading and writing. */
export class Vault {
  constructor(
    readonly settings: Settings,
    readonly io: Io,
  ) {}

  /** It asks when no password is named. */
  keyring({ ids = vaultIdsOf(this.settings), areNew = false } = {}): Promise<Keyring> {
    const { terminal, secrets, report } = this.io;
    const named = ids.length > 0 ? ids : [PLAIN_PROMPT];
    return openKeyring({ settings: this.settings, terminal, secrets, report, ids: named, areNew });
  }

  /** The password to encrypt with: the only one, or the one that `--encrypt-vault-id` names. */
  choose({ passwords }: Keyring): VaultPassword {
    const wanted = this.settings.vaultEncryptIdentity;
    const [chosen, another] = wanted ? passwords.filter(({ label }) => label === wanted) : passwords;
    if (chosen && (wanted || !another)) return chosen;
    const hint = `the vault ids are ${passwords.map(({ label }) => label).join(', ')}`;
    if (wanted) throw new FettleError({ code: 'vault-id-unknown', summary: `there is no vault id "${wanted}"`, hint });
    throw usageError('there are several passwords: choose one with --encrypt-vault-id', hint);
  }

  async newPassword(ids?: string[]): Promise<VaultPassword> {
    return this.choose(await this.keyring({ ids, areNew: true }));
  }

  seal(plaintext: Uint8Array, { label, password }: { label?: string; password: Buffer }): string {
    const salt = this.settings.vaultEncryptSalt;
    return seal(plaintext, password, { label: label === 'default' ? undefined : label, salt });
  }

  async read(path: string): Promise<Buffer> {
    if (path !== STANDARD_STREAM) return readWhole(path);
    if (isTerminal('stdin')) this.io.display.print('Reading standard input; end it with Ctrl-D.', { stderr: true });
    this.io.display.flush();
    return buffer(process.stdin);
  }

  /** Without a mode, a file keeps its own. */
  write(path: string, data: string | Uint8Array, mode?: number): void {
    if (path === STANDARD_STREAM) this.io.display.write(data);
    else writeAtomically(path, data, { mode, durable: true });
  }

  /** Scripts hear nothing. */
  confirm(message: string): void {
    if (isTerminal('stdout')) this.io.display.print(message, { stderr: true });
  }
}

export const placeOf = (path: string) => ({ file: { path, text: '', secret: true }, start: 0 });
