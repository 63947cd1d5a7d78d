import { existsSync, readFileSync } from 'node:fs';
import type { Environment } from '../machine/expand-path.ts';

/** Node has its own list of authorities, and knows nothing of those that the system's administrator added. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

/**
 * The certificates to trust for TLS: those in `file`, or else in $SSL_CERT_FILE, or else the system's. Without `file`,
 * those in $NODE_EXTRA_CA_CERTS count too: Node drops them when it is given a list.
 */
export function trustedAuthorities(env: Environment, file?: string): Buffer | undefined {
  const path = file ?? env.SSL_CERT_FILE ?? SYSTEM_BUNDLES.find((bundle) => existsSync(bundle));
  if (!path) return undefined;
  const extra = file === undefined ? env.NODE_EXTRA_CA_CERTS : undefined;
  const paths = extra && existsSync(extra) ? [path, extra] : [path];
  return Buffer.concat(paths.flatMap((each) => [readFileSync(each), Buffer.from('\n')]));
}
