import { createRequire } from 'node:module';

let loaded: typeof import('node:crypto') | undefined;

/** Importing node:crypto takes several milliseconds, and most runs have no use for it. */
export function nodeCrypto(): typeof import('node:crypto') {
  loaded ??= createRequire(import.meta.filename)('node:crypto') as typeof import('node:crypto');
  return loaded;
}
