import { createHash } from 'node:crypto';
import { ModuleFailure } from '../../plugin/module.ts';
import { sh, shellFunction } from '../../session/script.ts';

export const CHECKSUM_ALGORITHMS = ['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'] as const;
/** By OpenSSL's names. Only `get_url` offers these. */
export const SHA3_ALGORITHMS = ['sha3-224', 'sha3-256', 'sha3-384', 'sha3-512'] as const;
export type ChecksumAlgorithm = (typeof CHECKSUM_ALGORITHMS | typeof SHA3_ALGORITHMS)[number];

export function checksumOf(bytes: Uint8Array, algorithm: ChecksumAlgorithm = 'sha1'): string {
  return createHash(algorithm).update(bytes).digest('hex');
}

/** `checksum ALGORITHM [FILE...]` reads standard input without a file. It replaces the shell that calls it, which saves a fork. */
export const execChecksum = shellFunction(
  'checksum',
  sh`a=$1; shift
command -v "\${a}sum" >/dev/null && exec "\${a}sum" "$@"
command -v "$a" >/dev/null && exec "$a" -r "$@"
command -v openssl >/dev/null && exec openssl dgst "-$a" -r "$@"
echo "the host has neither \${a}sum nor openssl" >&2; exit 127`,
);

export function parseChecksum(output: string): string {
  const digest = /\b[0-9a-f]{32,}\b/.exec(output)?.[0];
  if (!digest) throw new ModuleFailure(`the host gave no checksum: ${output.slice(0, 200)}`);
  return digest;
}
