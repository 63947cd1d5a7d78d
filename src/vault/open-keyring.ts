import { parse } from 'node:path';
import type { Settings } from '../config/settings.ts';
import { FettleError, type Report } from '../diagnostics/diagnostic.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { isVault } from './envelope.ts';
import { Keyring } from './keyring.ts';
import { readPasswordFile } from './password-source.ts';

export interface KeyringOptions {
  readonly settings: Settings;
  readonly terminal: { ask(prompt: string, options: { hidden: boolean }): Promise<string | undefined> };
  readonly secrets: Secrets;
  readonly report: Report;
  /** Where the passwords come from, each as `label@source` or `source`. By default, those of `vaultIdsOf`. */
  readonly ids?: readonly string[];
  /** The passwords will encrypt, so a typed one is asked for twice. */
  readonly areNew?: boolean;
}

/** The source that --ask-vault-pass stands for. Unlike `prompt`, it does not name its label. */
export const PLAIN_PROMPT = 'prompt_ask_vault_pass';

/** Every source of a password that the flags and settings name. */
export function vaultIdsOf(settings: Settings): string[] {
  const files = [...settings.vaultPasswordFiles, settings.vaultPasswordFile ?? []].flat();
  const unlabelled = settings.askVaultPass ? [...files, PLAIN_PROMPT] : files;
  return [...settings.vaultIdentityList, ...settings.vaultIds, ...unlabelled.map((source) => `@${source}`)];
}

/** Reads files, runs programs and asks. As in Ansible, a source that fails is fatal only when all do. */
export async function openKeyring(options: KeyringOptions): Promise<Keyring> {
  const { settings, secrets, report, ids = vaultIdsOf(settings), areNew } = options;
  const keyring = new Keyring(settings.vaultIdentity, settings.vaultIdMatch);
  const failures: FettleError[] = [];
  for (const id of ids) {
    const at = id.indexOf('@');
    const label = id.slice(0, Math.max(at, 0)) || settings.vaultIdentity;
    try {
      const stored = await obtain(label, id.slice(at + 1), options);
      const password = isVault(stored) ? Buffer.from(keyring.decrypt(stored).toString().trim()) : stored;
      secrets.add(password.toString());
      keyring.passwords.push({ label, password });
    } catch (error) {
      // Going on would encrypt with a password other than the one that was meant.
      if (!(error instanceof FettleError) || areNew) throw error;
      failures.push(error);
    }
  }
  const fatal = keyring.passwords.length === 0 ? failures.pop() : undefined;
  for (const { diagnostic } of failures) report({ ...diagnostic, severity: 'warning' });
  if (fatal) throw fatal;
  return keyring;
}

async function obtain(label: string, source: string, options: KeyringOptions): Promise<Buffer> {
  const { config } = options.settings;
  if (source === 'prompt') return Buffer.from(await prompt(label, options));
  if (source === PLAIN_PROMPT) return Buffer.from(await prompt(undefined, options));
  const isClient = parse(source).name.endsWith('-client');
  return readPasswordFile(config.path(source), config, isClient ? ['--vault-id', label] : []);
}

/** Programs such as Semaphore wait for these very words. */
async function prompt(label: string | undefined, { terminal, areNew }: KeyringOptions): Promise<string> {
  const [usual, fresh, again] = label
    ? ['Vault', 'New vault', 'Confirm new vault'].map((start) => `${start} password (${label})`)
    : ['Vault', 'New Vault', 'Confirm New Vault'].map((start) => `${start} password`);
  const ask = async (question = '') => {
    const answer = (await terminal.ask(`${question}: `, { hidden: true }))?.trim();
    if (answer) return answer;
    const hint = answer === undefined ? 'there is no terminal to ask on; use --vault-password-file' : undefined;
    throw new FettleError({ code: 'empty-password', summary: 'no vault password was entered', hint });
  };
  if (!areNew) return ask(usual);
  const password = await ask(fresh);
  if (password === (await ask(again))) return password;
  throw new FettleError({ code: 'password-mismatch', summary: 'the two passwords differ' });
}
