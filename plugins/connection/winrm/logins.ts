// What each value of ansible_winrm_transport means.
import { badVariable } from './errors.ts';

export type OwnLogin =
  | { readonly kind: 'basic'; readonly user: string; readonly password: string }
  | { readonly kind: 'certificate'; readonly certificateFile: string; readonly keyFile: string }
  | {
      readonly kind: 'ntlm';
      readonly user: string;
      readonly password: string;
      readonly seals: boolean;
      readonly bindsChannel: boolean;
    };

/** What the host's variables say about logging in. */
export interface Wishes {
  readonly isSecure: boolean;
  readonly user?: string;
  readonly password?: string;
  readonly certificateFile?: string;
  readonly keyFile?: string;
  readonly encryption: 'auto' | 'always' | 'never';
  readonly bindsChannel: boolean;
}

const TRANSPORTS = new Map<string, { canSeal?: true; needsHttps?: true; needsPython?: true }>([
  ['basic', {}],
  ['plaintext', {}],
  ['ssl', { needsHttps: true }],
  ['certificate', { needsHttps: true }],
  ['ntlm', { canSeal: true }],
  ['kerberos', { canSeal: true, needsPython: true }],
  ['credssp', { canSeal: true, needsPython: true }],
]);

/** Over HTTP, Ansible would send the password in clear without having been asked to. */
export function defaultTransport({ isSecure, user, encryption }: Wishes): string {
  if (user?.includes('@')) return 'kerberos';
  if (isSecure) return encryption === 'always' ? 'ntlm' : 'ssl';
  return encryption === 'never' ? 'basic' : 'ntlm';
}

/** Says whether the transport will seal messages, and whether it needs Python. */
export function requireUsable(transport: string, { isSecure, encryption }: Wishes) {
  const traits = TRANSPORTS.get(transport);
  if (!traits) {
    throw badVariable(
      `ansible_winrm_transport must be one of ${[...TRANSPORTS.keys()].join(', ')}, not '${transport}'`,
    );
  }
  const { canSeal = false, needsHttps, needsPython } = traits;
  if (encryption === 'always' && !canSeal) {
    throw badVariable(
      `ansible_winrm_message_encryption is 'always', but the transport ${transport} cannot seal messages`,
    );
  }
  if (needsHttps && !isSecure) {
    throw badVariable(`the WinRM transport ${transport} needs HTTPS`, 'use port 5986, or the transport ntlm');
  }
  return { seals: canSeal && (encryption === 'always' || (encryption === 'auto' && !isSecure)), needsPython };
}

export function ownLogin(transport: string, wishes: Wishes, seals: boolean): OwnLogin {
  const { user, password, certificateFile, keyFile, bindsChannel } = wishes;
  if (transport === 'certificate' || (transport === 'ssl' && (certificateFile || keyFile))) {
    if (certificateFile && keyFile) return { kind: 'certificate', certificateFile, keyFile };
    throw badVariable('a login with a certificate needs both ansible_winrm_cert_pem and ansible_winrm_cert_key_pem');
  }
  if (!user) throw badVariable(`the WinRM transport ${transport} needs a user`, 'set ansible_user');
  if (password === undefined) {
    throw badVariable(`the WinRM transport ${transport} needs a password`, 'set ansible_password, or use --ask-pass');
  }
  return transport === 'ntlm'
    ? { kind: 'ntlm', user, password, seals, bindsChannel }
    : { kind: 'basic', user, password };
}
