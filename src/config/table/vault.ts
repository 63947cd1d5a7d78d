import type { SettingSpecs } from './spec.ts';

export const VAULT = {
  vaultPasswordFile: {
    type: 'path',
    name: 'DEFAULT_VAULT_PASSWORD_FILE',
    doc: 'A file that holds a vault password, or a program that prints it.',
  },
  vaultIdentityList: {
    type: 'list',
    default: [],
    name: 'DEFAULT_VAULT_IDENTITY_LIST',
    doc: 'Vault passwords, each as `label@source`.',
  },
  vaultIds: {
    type: 'list',
    default: [],
    env: [],
    ini: [],
    doc: 'The `--vault-id` flags, which add to `vault_identity_list`.',
  },
  vaultPasswordFiles: {
    type: 'pathlist',
    default: [],
    env: [],
    ini: [],
    doc: 'The `--vault-password-file` flags, which add to `vault_password_file`.',
  },
  askVaultPass: { type: 'bool', default: false, name: 'DEFAULT_ASK_VAULT_PASS', doc: 'Ask for a vault password.' },
  vaultIdentity: {
    type: 'str',
    default: 'default',
    name: 'DEFAULT_VAULT_IDENTITY',
    doc: 'The label of a password that is given without one.',
  },
  vaultIdMatch: {
    type: 'bool',
    default: false,
    name: 'DEFAULT_VAULT_ID_MATCH',
    doc: "Only the password with a vault's own label is tried on it.",
  },
  vaultEncryptIdentity: {
    type: 'str',
    name: 'DEFAULT_VAULT_ENCRYPT_IDENTITY',
    doc: 'The label of the password that encrypts, when there are several.',
  },
  vaultEncryptSalt: {
    type: 'str',
    doc: 'A fixed salt, so that the same text always encrypts alike. It weakens the encryption.',
  },
} as const satisfies SettingSpecs;
