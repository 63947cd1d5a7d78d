import type { SettingOverrides } from '../../config/settings.ts';
import { VAULT_FLAGS, VERBOSITY_FLAGS } from '../frame/flags.ts';
import type { Io } from '../frame/io.ts';
import { type Program, repeated, text, toggle } from '../frame/program.ts';
import { create, edit } from '../vault/edit.ts';
import { encryptString } from '../vault/encrypt-string.ts';
import { decrypt, encrypt, rekey, view } from '../vault/files.ts';
import { Vault } from '../vault/vault.ts';

const READING = { ...VAULT_FLAGS, ...VERBOSITY_FLAGS };
const WRITING = {
  ...READING,
  vaultEncryptIdentity: text('--encrypt-vault-id LABEL', 'the vault id to encrypt with, when there are several'),
};
const OUTPUT = { output: text('--output FILE', 'write here rather than in place; - is standard output') };
const CREATING = { ...WRITING, skipTtyCheck: toggle('--skip-tty-check', 'open the editor even without a terminal') };
const REKEYING = {
  ...WRITING,
  newPasswordFile: text('--new-vault-password-file FILE', 'a file or script that gives the new password'),
  newId: { ...text('--new-vault-id ID', 'the new password, as LABEL@SOURCE'), conflicts: 'newPasswordFile' },
};
const STRINGS = {
  ...WRITING,
  ...OUTPUT,
  names: repeated('-n, --name NAME', 'the variable that holds a string; once for each'),
  stdinName: text('--stdin-name NAME', 'the variable that holds what is read from standard input'),
  prompt: toggle('-p, --prompt', 'ask for the string'),
  showInput: toggle('--show-input', 'show the string while it is typed'),
};

export default function define(program: Program, io: Io): void {
  const name = program.name();
  const action = (word: string, operands: string, purpose: string) =>
    program.command(word).description(purpose).argument(operands);
  const inVault =
    <Flags>(work: (vault: Vault, operands: string[], flags: Flags) => Promise<void>) =>
    async (flags: Flags & SettingOverrides, operands: string[]) =>
      work(new Vault(await io.configure(flags), io), operands, flags);

  program.option('-v, --verbose', 'is accepted here, but counts only after the action');
  program.description('Encrypt and decrypt files and values.').examples({
    'Encrypt a file of variables': `${name} encrypt group_vars/all/vault.yml`,
    'Change it': `${name} edit group_vars/all/vault.yml --vault-password-file ~/.vault-pass`,
    'Encrypt one value, to paste into YAML': `${name} encrypt_string --prompt`,
  });
  action('create', '<file>', 'write a new encrypted file in your editor').run(CREATING, inVault(create));
  action('edit', '<files...>', 'change encrypted files in your editor').run(WRITING, inVault(edit));
  action('view', '<files...>', 'print encrypted files').run(READING, inVault(view));
  action('encrypt', '[files...]', 'encrypt files, or standard input').run({ ...WRITING, ...OUTPUT }, inVault(encrypt));
  action('decrypt', '[files...]', 'decrypt files, or standard input').run({ ...READING, ...OUTPUT }, inVault(decrypt));
  action('encrypt_string', '[strings...]', 'encrypt values for use in YAML').run(STRINGS, inVault(encryptString));
  action('rekey', '<files...>', 'change the password of encrypted files').run(REKEYING, inVault(rekey));
}
