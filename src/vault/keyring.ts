import { FettleError, type Span, unlessRefused } from '../diagnostics/diagnostic.ts';
import { unseal } from './cipher.ts';
import { DerivedKeys } from './derived-keys.ts';
import { type Envelope, parseEnvelope, type VaultText } from './envelope.ts';

export interface VaultPassword {
  readonly label: string;
  readonly password: Buffer;
}

/** As in Ansible the mark is not dropped, since vaults may have been encrypted with it. */
const startsWithMark = ({ password }: VaultPassword) => /^(efbbbf|fffe|feff)/.test(password.toString('hex', 0, 3));

/** The vault passwords of a run. */
export class Keyring {
  readonly passwords: VaultPassword[] = [];
  readonly #keys = new DerivedKeys();

  /** With `labelMustMatch`, only the password with a vault's own label is tried on it. */
  constructor(
    private readonly defaultLabel = 'default',
    private readonly labelMustMatch = false,
  ) {}

  decrypt(vault: VaultText, span?: Span): Buffer {
    return this.open(vault, span).plaintext;
  }

  /** Also tells the vault's label and the password that opened it. */
  open(vault: VaultText, span?: Span): { plaintext: Buffer; password: Buffer; label?: string } {
    try {
      return this.#tryPasswords(parseEnvelope(vault));
    } catch (error) {
      if (!(error instanceof FettleError)) throw error;
      const what = span ? `a vault in ${span.file.path}` : 'the vault';
      throw new FettleError({ ...error.diagnostic, summary: `cannot decrypt ${what}: ${error.message}`, span });
    }
  }

  /** Does the slow part of opening a vault, for its likeliest password, in another thread. `open` reports any fault. */
  prepare(vault: string): Promise<void> | undefined {
    const envelope = unlessRefused(() => parseEnvelope(vault));
    const [likeliest] = envelope ? this.#candidates(envelope.label ?? this.defaultLabel) : [];
    return envelope && likeliest && this.#keys.prepare(likeliest.password, envelope.salt);
  }

  #candidates(wanted: string): VaultPassword[] {
    const matching = this.passwords.filter((entry) => entry.label === wanted);
    const others = this.labelMustMatch ? [] : this.passwords.filter((entry) => entry.label !== wanted);
    return [...matching, ...others];
  }

  #tryPasswords(envelope: Envelope) {
    const { label, salt } = envelope;
    const wanted = label ?? this.defaultLabel;
    const candidates = this.#candidates(wanted);
    for (const { password } of candidates) {
      const plaintext = unseal(envelope, this.#keys.get(password, salt));
      if (plaintext) return { plaintext, password, label };
    }
    if (candidates.length === 0) {
      throw new FettleError({
        code: 'vault-no-password',
        summary: label || this.labelMustMatch ? `no password was given for "${wanted}"` : 'no password was given',
        hint: 'use --ask-vault-pass, --vault-password-file or --vault-id',
      });
    }
    throw new FettleError({
      code: 'vault-wrong-password',
      summary: 'the password is wrong, or the vault was altered',
      hint: candidates.some(startsWithMark)
        ? 'a password file starts with a byte order mark, which counts as part of the password; save it as plain UTF-8'
        : label && `it was encrypted with the vault id "${label}"`,
    });
  }
}
