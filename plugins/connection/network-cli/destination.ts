import { shellQuote, type Target } from 'fettle/internal';
import type { Controller } from 'fettle/plugin';
import { type SshDestination, sshDestination } from '../ssh/destination.ts';

export interface DeviceDestination extends SshDestination {
  readonly networkOs: string;
}

/** Ansible reaches devices with paramiko or libssh, and inventories use the variables of both. */
const ofLibraries = (...names: string[]) =>
  names.flatMap((name) => [`ansible_paramiko_${name}`, `ansible_libssh_${name}`]);

export function deviceDestination(target: Target, controller: Controller): DeviceDestination {
  const { variables } = target;
  const { hostKeyAutoAdd, networkProxyCommand, config } = controller.settings;
  const text = (name: string) => variables.text(...ofLibraries(name)) || undefined;
  const path = (name: string) => {
    const given = text(name);
    return given && config.path(given);
  };
  const options = {
    ProxyCommand: variables.text(...ofLibraries('proxy_command')) ?? networkProxyCommand,
    StrictHostKeyChecking: hostKeyAutoAdd ? 'accept-new' : undefined,
    HostKeyAlgorithms: text('hostkeys'),
    KexAlgorithms: text('key_exchange_algorithms'),
    PubkeyAcceptedAlgorithms: text('publickey_algorithms'),
  };
  const file = path('config_file');
  const more = Object.entries(options).flatMap(([name, value]) => (value ? ['-o', `${name}=${value}`] : []));
  const base = sshDestination(target, controller);
  return {
    ...base,
    address: text('host') ?? base.address,
    port: variables.integer(...ofLibraries('port')) ?? base.port,
    user: text('user') ?? base.user,
    password: variables.secret(...ofLibraries('pass', 'password')) || base.password,
    passwordPrompt: text('password_prompt') ?? base.passwordPrompt,
    privateKeyFile: path('private_key_file') ?? base.privateKeyFile,
    passphrase: base.passphrase ?? variables.secret('ansible_private_key_password'),
    checkHostKey: variables.flag(...ofLibraries('host_key_checking')) ?? base.checkHostKey,
    lastArgs: [base.lastArgs, ...[...more, ...(file ? ['-F', file] : [])].map(shellQuote)].join(' '),
    networkOs: variables.text('ansible_network_os') || 'generic',
  };
}
