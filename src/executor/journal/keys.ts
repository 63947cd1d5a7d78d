// What a journal is encrypted with: the run's vault passwords if it has any, and otherwise the local key.
import { createHmac, hkdfSync, randomBytes } from 'node:crypto';
import { FettleError } from '../../diagnostics/diagnostic.ts';
import type { Project } from '../../project/project.ts';
import { deriveKeys } from '../../vault/derived-keys.ts';
import { keyFileOf, localKey } from '../saved/local-key.ts';
import { FORMAT } from './records.ts';

/** `check` tells the right key or password from a wrong one. */
interface Lock {
  readonly salt: string;
  readonly check: string;
}

/** What a journal's header says of its keys. In format 1, a journal without `vault` was not encrypted. */
export interface Locks {
  /** `others` are the checks of further passwords. */
  readonly vault?: Lock & { readonly others?: readonly string[] };
  readonly local?: Lock;
}

export interface Keys {
  readonly cipher?: Buffer;
  readonly digests: Buffer;
  /** The local key often lies next to the journal, so only vault passwords are trusted with secrets. */
  readonly mayHoldSecrets: boolean;
}

const [KEY_BYTES, CHECK_BYTES] = [32, 16];

export function newKeys(project: Project): { locks: Locks; keys: Keys } {
  const salt = randomBytes(32).toString('hex');
  const ofVaults = fromPasswords(project, salt);
  const [check, ...others] = ofVaults.keys();
  if (check !== undefined)
    return { locks: { vault: { salt, check, others } }, keys: vaultKeys([...ofVaults.values()]) };
  const derived = fromLocalKey(project, salt);
  return { locks: { local: { salt, check: checkOf(derived) } }, keys: split(derived, false) };
}

export function keysFor({ vault, local }: Locks, project: Project, path: string): Keys {
  if (vault) {
    const given = fromPasswords(project, String(vault.salt));
    const needed = [vault.check, vault.others ?? []].flat();
    const found = needed.flatMap((check) => given.get(check) ?? []);
    if (found.length < needed.length) throw lacksPassword(path, given.size, found.length, needed.length);
    return vaultKeys(found);
  }
  if (!local) return { digests: localKey(project.settings), mayHoldSecrets: false };
  const derived = fromLocalKey(project, String(local.salt));
  if (checkOf(derived) === local.check) return split(derived, false);
  const where = project.settings.planKey === undefined ? keyFileOf(project.settings) : 'the plan_key setting';
  throw new FettleError({
    code: 'journal-key',
    summary: `the journal ${path} is encrypted with another key than the one in ${where}`,
    hint: 'give the key that the run had in ANSIBLE_PLAN_KEY; unless it was set, that is in ~/.ansible/fettle.key on its machine',
  });
}

/** By their checks. */
function fromPasswords({ keyring }: Project, salt: string): Map<string, Buffer> {
  const derived = keyring.passwords.map(({ password }) => deriveKeys(password, Buffer.from(salt, 'hex')));
  return new Map(derived.map((bytes) => [checkOf(bytes), bytes]));
}

const fromLocalKey = ({ settings }: Project, salt: string) =>
  Buffer.from(hkdfSync('sha256', localKey(settings), salt, FORMAT.format, 2 * KEY_BYTES + CHECK_BYTES));

/** It takes every password, or the holder of one would get the secrets of the other vaults. */
function vaultKeys(derived: readonly Buffer[]): Keys {
  const joined = derived.reduce((soFar, next) => createHmac('sha512', soFar).update(next).digest());
  return split(joined, true);
}

const checkOf = (derived: Buffer) => derived.toString('hex', 2 * KEY_BYTES);

const split = (derived: Buffer, mayHoldSecrets: boolean): Keys => ({
  cipher: derived.subarray(0, KEY_BYTES),
  digests: derived.subarray(KEY_BYTES, 2 * KEY_BYTES),
  mayHoldSecrets,
});

function lacksPassword(path: string, given: number, found: number, needed: number): FettleError {
  const wrong =
    found === 0 ? 'the vault password is wrong' : `it needs ${needed} vault passwords, and has only ${found}`;
  return new FettleError({
    code: 'journal-password',
    summary: `the journal ${path} is encrypted, and ${given === 0 ? 'no vault password was given' : wrong}`,
    hint: 'give each one that the run had, with --ask-vault-pass, --vault-password-file or --vault-id',
  });
}
