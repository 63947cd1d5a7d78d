import { FettleError } from '../../diagnostics/diagnostic.ts';
import { isVault } from '../../vault/envelope.ts';
import { usageError } from '../frame/usage-error.ts';
import { PRIVATE_MODE, placeOf, STANDARD_STREAM, type Vault } from './vault.ts';

type Output = { readonly output?: string };

export async function encrypt(vault: Vault, paths: string[], { output }: Output): Promise<void> {
  checkOutput(paths, output);
  const password = await vault.newPassword();
  const results = await convertAll(vault, paths, (plaintext, path) => {
    if (!isVault(plaintext)) return vault.seal(plaintext, password);
    throw new FettleError({ code: 'already-encrypted', summary: `${path} is already encrypted` });
  });
  for (const [path, sealed] of results) vault.write(output ?? path, sealed, PRIVATE_MODE);
  vault.confirm('Encryption successful');
}

export async function decrypt(vault: Vault, paths: string[], { output }: Output): Promise<void> {
  checkOutput(paths, output);
  const keyring = await vault.keyring();
  const results = await convertAll(vault, paths, (sealed, path) => keyring.decrypt(sealed, placeOf(path)));
  for (const [path, plaintext] of results) vault.write(output ?? path, plaintext, PRIVATE_MODE);
  vault.confirm('Decryption successful');
}

export async function view(vault: Vault, paths: string[]): Promise<void> {
  const keyring = await vault.keyring();
  for (const path of paths) {
    const plaintext = keyring.decrypt(await vault.read(path), placeOf(path));
    vault.write(STANDARD_STREAM, plaintext);
    if (plaintext.at(-1) !== 0x0a) vault.write(STANDARD_STREAM, '\n');
  }
}

export async function rekey(vault: Vault, paths: string[], flags: { newId?: string; newPasswordFile?: string }) {
  const keyring = await vault.keyring();
  const plaintexts = await convertAll(vault, paths, (sealed, path) => keyring.decrypt(sealed, placeOf(path)));
  const { vaultEncryptIdentity, vaultIdentityList } = vault.settings;
  const given = flags.newId ?? (flags.newPasswordFile && `@${flags.newPasswordFile}`);
  const password = await vault.newPassword([
    ...(given ? [given] : []),
    ...(vaultEncryptIdentity ? vaultIdentityList : []),
  ]);
  for (const [path, plaintext] of plaintexts) vault.write(path, vault.seal(plaintext, password));
  vault.confirm('Rekey successful');
}

/** No file is written until all are converted, so that one bad file leaves them all as they were. */
async function convertAll<Result>(vault: Vault, paths: string[], convert: (data: Buffer, path: string) => Result) {
  const results = new Map<string, Result>();
  for (const path of paths.length > 0 ? paths : [STANDARD_STREAM]) {
    results.set(path, convert(await vault.read(path), path === STANDARD_STREAM ? 'standard input' : path));
  }
  return results;
}

function checkOutput(paths: string[], output: string | undefined): void {
  if (output !== undefined && paths.length > 1) throw usageError('--output takes only one input file');
}
