import { type ConnectionDetails, type Destination, shellSplit, type Target } from 'fettle/internal';
import type { Controller } from 'fettle/plugin';
import { cannotConnect } from './errors.ts';

export interface SshDestination extends Destination {
  readonly port?: number;
  readonly timeout: number;
  readonly retries: number;
  readonly password?: string;
  /** Part of a prompt that the password answers although it does not say "password". */
  readonly passwordPrompt?: string;
  readonly privateKeyFile?: string;
  readonly privateKey?: string;
  readonly passphrase?: string;
  readonly checkHostKey: boolean;
  readonly pkcs11Provider?: string;
  readonly program: string;
  /** `ssh_args`. */
  readonly firstArgs: string;
  /** `ssh_common_args` and `ssh_extra_args`. */
  readonly lastArgs: string;
}

export function sshDestination(target: Target, { settings }: Controller): SshDestination {
  const { variables } = target;
  const keyFile = variables.text('ansible_private_key_file', 'ansible_ssh_private_key_file');
  const commonArgs = variables.text('ansible_ssh_common_args') ?? settings.sshCommonArgs ?? '';
  const extraArgs = variables.text('ansible_ssh_extra_args') ?? settings.sshExtraArgs ?? '';
  const password = variables.secret('ansible_password', 'ansible_ssh_pass', 'ansible_ssh_password') ?? target.password;
  const passwordPrompt = variables.text('ansible_sshpass_prompt') ?? settings.sshpassPrompt;
  const isForKey = /phrase/i.test(passwordPrompt ?? '');
  return {
    address: variables.text('ansible_host', 'ansible_ssh_host') || target.name,
    port: variables.integer('ansible_port', 'ansible_ssh_port') ?? target.port,
    user: (variables.text('ansible_user', 'ansible_ssh_user') ?? target.user) || undefined,
    timeout: variables.integer('ansible_ssh_timeout') ?? settings.timeout,
    retries: variables.integer('ansible_ssh_retries') ?? settings.sshRetries,
    password: (isForKey ? undefined : password) || undefined,
    passwordPrompt: passwordPrompt || undefined,
    privateKeyFile: keyFile ? settings.config.path(keyFile) : settings.privateKeyFile,
    privateKey: variables.secret('ansible_private_key', 'ansible_ssh_private_key') ?? settings.privateKey,
    passphrase:
      variables.secret('ansible_private_key_passphrase', 'ansible_ssh_private_key_passphrase') ??
      settings.privateKeyPassphrase ??
      (isForKey ? password : undefined),
    checkHostKey:
      variables.flag('ansible_host_key_checking', 'ansible_ssh_host_key_checking') ?? settings.hostKeyChecking,
    pkcs11Provider: variables.text('ansible_ssh_pkcs11_provider') ?? settings.pkcs11Provider,
    program: variables.text('ansible_ssh_executable') ?? settings.sshExecutable,
    firstArgs: variables.text('ansible_ssh_args') ?? settings.sshArgs ?? '',
    lastArgs: `${commonArgs} ${extraArgs}`,
  };
}

export const asksForPassword = (prompt: string, passwordPrompt: string | undefined): boolean =>
  /password/i.test(prompt) || (passwordPrompt !== undefined && prompt.includes(passwordPrompt));

const setting = (name: string, value: string | number | undefined) =>
  value ? ['-o', `${name}="${String(value).replace(/["\\]/g, '\\$&')}"`] : [];

/** The arguments that Ansible would give ssh, in its order: of two values for one option, ssh takes the first. */
export function sshArguments(destination: SshDestination): string[] {
  return [
    ...shellSplit(destination.firstArgs),
    ...setting('StrictHostKeyChecking', destination.checkHostKey ? undefined : 'no'),
    ...setting('PKCS11Provider', destination.pkcs11Provider),
    ...setting('Port', destination.port),
    ...setting('IdentityFile', destination.privateKeyFile),
    ...setting('User', destination.user),
    ...setting('ConnectTimeout', destination.timeout),
    ...shellSplit(destination.lastArgs),
  ];
}

export function sshDetails(destination: SshDestination): Partial<ConnectionDetails> {
  const { port, password, privateKeyFile } = destination;
  const sshArgs = sshArguments({ ...destination, port: undefined, user: undefined, privateKeyFile: undefined });
  return { connection: 'ssh', port, password, privateKeyFile, sshArgs };
}

/** Names end up in a ProxyCommand's shell line, and an inventory may come from a source that is not trusted. */
export function refuseUnsafeNames({ address, user = '' }: SshDestination): void {
  if (/^-|[\s\0-\x1f'`"$\\;&<>|(){}]/.test(address)) {
    throw cannotConnect('bad-address', 'hostname contains invalid characters');
  }
  if (/^-|\s-|[\0-\x1f'`";&<>|(){}]|\$.|\\$/.test(user)) {
    throw cannotConnect('bad-user', 'remote username contains invalid characters');
  }
}
