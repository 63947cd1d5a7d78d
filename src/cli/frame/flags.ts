// Groups of flags that several commands share. Most keys are the names of the settings that they override.
import { counter, integer, repeated, text, toggle } from './program.ts';

export const VERBOSITY_FLAGS = {
  verbosity: counter('-v, --verbose', 'show more; repeat it, up to -vvvv, for more still'),
};

export const INVENTORY_FLAGS = {
  inventory: repeated(
    '-i, --inventory, --inventory-file SOURCE',
    'an inventory file, folder or script, or "host1,host2,"; repeatable',
  ),
  limit: text('-l, --limit PATTERN', 'only the hosts that also match this pattern, or that @FILE lists'),
  flushCache: toggle('--flush-cache', "forget every host's cached facts"),
};

export const EXTRA_VARS_FLAGS = {
  extraVars: repeated('-e, --extra-vars VARS', 'variables as key=value, YAML, JSON or @FILE; repeatable'),
};

export const PLAYBOOK_DIR_FLAGS = {
  playbookDir: text(
    '--playbook-dir FOLDER',
    "where to look for group_vars, roles and plugins, as in a playbook's folder",
  ),
};

export const MODULE_PATH_FLAGS = {
  library: repeated('-M, --module-path FOLDERS', 'where to look for modules, separated by colons; repeatable'),
};

export const VAULT_FLAGS = {
  vaultIds: repeated('--vault-id ID', 'a vault password as LABEL@FILE, LABEL@SCRIPT or LABEL@prompt; repeatable'),
  askVaultPass: {
    ...toggle('-J, --ask-vault-password, --ask-vault-pass', 'ask for the vault password'),
    conflicts: 'vaultPasswordFiles',
  },
  vaultPasswordFiles: repeated(
    '--vault-password-file, --vault-pass-file FILE',
    'a file or script that gives a vault password',
  ),
};

export const CONNECTION_FLAGS = {
  transport: text('-c, --connection NAME', 'the connection plugin (default: ssh)'),
  remoteUser: text('-u, --user USER', 'log in as this user'),
  privateKeyFile: text('--private-key, --key-file FILE', 'log in with this key'),
  timeout: integer('-T, --timeout SECONDS', 'how long to wait for a connection'),
  sshCommonArgs: text('--ssh-common-args ARGS', 'more options for ssh, such as a jump host'),
  sshExtraArgs: text('--ssh-extra-args ARGS', 'still more options for ssh'),
  sftpExtraArgs: text('--sftp-extra-args ARGS', 'has no effect: files travel over the ssh session'),
  scpExtraArgs: text('--scp-extra-args ARGS', 'has no effect: files travel over the ssh session'),
  askPass: { ...toggle('-k, --ask-pass', 'ask for the connection password'), conflicts: 'connectionPasswordFile' },
  connectionPasswordFile: text(
    '--connection-password-file, --conn-pass-file FILE',
    'a file or script that gives the connection password',
  ),
};

export const BECOME_PASSWORD_FLAGS = {
  becomeAskPass: {
    ...toggle('-K, --ask-become-pass, --ask-sudo-pass', 'ask for the become password'),
    conflicts: 'becomePasswordFile',
  },
  becomePasswordFile: text(
    '--become-password-file, --become-pass-file FILE',
    'a file or script that gives the become password',
  ),
};

export const CHECK_FLAGS = {
  check: toggle('-C, --check', 'change nothing, and report what would change'),
  diffAlways: toggle('-D, --diff', 'show how files change'),
};

export const TAG_FLAGS = {
  tagsRun: repeated('-t, --tags TAGS', 'only the tasks with one of these tags; repeatable'),
  tagsSkip: repeated('--skip-tags TAGS', 'only the tasks with none of these tags; repeatable'),
};
