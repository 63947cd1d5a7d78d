import { createHash } from 'node:crypto';
import { ModuleFailure } from '../../plugin/module.ts';
import { shellFunctions } from '../../session/script.ts';

export const CHECKSUM_ALGORITHMS = ['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'] as const;
/** By OpenSSL's names. Only `get_url` offers these. */
export const SHA3_ALGORITHMS = ['sha3-224', 'sha3-256', 'sha3-384', 'sha3-512'] as const;
export type ChecksumAlgorithm = (typeof CHECKSUM_ALGORITHMS | typeof SHA3_ALGORITHMS)[number];

export function checksumOf(bytes: Uint8Array, algorithm: ChecksumAlgorithm = 'sha1'): string {
  return createHash(algorithm).update(bytes).digest('hex');
}

const sum = shellFunctions(import.meta.dirname, 'checksum');
/** `execChecksum ALGORITHM [FILE...]` replaces the shell that calls it. */
export const execChecksum = sum('exec');
export const checksumFiles = sum('files');

export function parseChecksum(output: string): string {
  const digest = /\b[0-9a-f]{32,}\b/.exec(output)?.[0];
  if (!digest) throw new ModuleFailure(`the host gave no checksum: ${output.slice(0, 200)}`);
  return digest;
}
