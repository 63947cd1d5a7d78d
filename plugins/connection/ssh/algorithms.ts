import type { SshConfig } from './config.ts';
import { NeedsOpenSsh } from './errors.ts';
import { matchesList } from './syntax.ts';

const SIGNATURES = [
  'ssh-ed25519',
  'ecdsa-sha2-nistp256',
  'ecdsa-sha2-nistp384',
  'ecdsa-sha2-nistp521',
  'rsa-sha2-512',
  'rsa-sha2-256',
] as const;

/** Each is also a default of OpenSSH, and the cheapest comes first. A server that has none is left to ssh. */
const OFFERED = {
  kexalgorithms: [
    'ecdh-sha2-nistp256',
    'curve25519-sha256',
    'curve25519-sha256@libssh.org',
    'ecdh-sha2-nistp384',
    'ecdh-sha2-nistp521',
  ],
  ciphers: ['aes128-gcm@openssh.com', 'aes256-gcm@openssh.com', 'aes128-ctr', 'aes192-ctr', 'aes256-ctr'],
  macs: ['hmac-sha2-256-etm@openssh.com', 'hmac-sha2-512-etm@openssh.com', 'hmac-sha2-256', 'hmac-sha2-512'],
  hostkeyalgorithms: SIGNATURES,
  pubkeyacceptedalgorithms: SIGNATURES,
} as const;

/** The algorithms that the option leaves, in its order: a list, or one that starts with `+`, `-` or `^`. */
export function allowedAlgorithms<Option extends keyof typeof OFFERED>(config: SshConfig, option: Option) {
  const offered: readonly (typeof OFFERED)[Option][number][] = OFFERED[option];
  const [, change, list] = /^([+^-]?)(.+)$/.exec(config.word(option) ?? '') ?? [];
  if (!list || change === '+') return [...offered];
  const patterns = list.split(',');
  const named = patterns.flatMap((pattern) => offered.filter((name) => matchesList(name, [pattern])));
  const unnamed = offered.filter((name) => !named.includes(name));
  const listed = change === '^' ? [...named, ...unnamed] : named.filter((name) => matchesList(name, patterns));
  const allowed = [...new Set(change === '-' ? unnamed : listed)];
  if (allowed.length === 0) throw new NeedsOpenSsh(`only ssh has the ${option} that are configured`);
  return allowed;
}

/** The type of key that makes signatures with this algorithm. */
export const keyTypeOf = (algorithm: string): string => (algorithm.startsWith('rsa-') ? 'ssh-rsa' : algorithm);
