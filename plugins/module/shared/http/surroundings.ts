import { proxyFor, type Scratch } from 'fettle/internal';
import { type Host, sh } from 'fettle/plugin';
import type { Exchange } from './exchange.ts';

/** Each client has its own rules for these. */
const STEERING = /^((https?|ftp|all|no)_proxy|CURL_CA_BUNDLE)$/i;

/** Empties the variables that a client would act on, and gives it only the proxy that Ansible would choose. */
export function clientVariables({ url, settings }: Exchange, env: ReadonlyMap<string, string>): Record<string, string> {
  const variables = Object.fromEntries([...env.keys()].filter((name) => STEERING.test(name)).map((name) => [name, '']));
  // OpenSSL would trust these beside ca_path.
  if (settings.ca_path) Object.assign(variables, { SSL_CERT_FILE: '/dev/null', SSL_CERT_DIR: '/dev/null' });
  const target = new URL(url);
  const isDirect = settings.use_proxy === false || settings.unix_socket || target.protocol === 'file:';
  const proxy = isDirect ? undefined : proxyFor(target, Object.fromEntries(env));
  if (!proxy) return variables;
  // Ansible asks for a tunnel without TLS, so `https_proxy=https://...` often names a proxy that has none.
  const scheme = target.protocol === 'https:' ? 'http:' : proxy.protocol;
  const login = proxy.username && proxy.password ? `${proxy.username}:${proxy.password}@` : '';
  const port = proxy.port || (proxy.protocol === 'https:' ? 443 : 80);
  return { ...variables, [`${target.protocol.slice(0, -1)}_proxy`]: `${scheme}//${login}${proxy.hostname}:${port}` };
}

/** Ansible trusts every certificate in these, whether or not the system's own list has it. */
const FOLDERS = [
  '/etc/pki/ca-trust/extracted/pem',
  '/etc/pki/tls/certs',
  '/usr/share/ca-certificates/cacert.org',
  '/etc/ansible',
];

/** With both set, Ansible trusts none of the system's authorities, and a client still would. */
export const replacesAuthorities = (env: ReadonlyMap<string, string>): boolean =>
  Boolean(env.get('SSL_CERT_FILE') && env.get('SSL_CERT_DIR'));

/** Writes one file with all the authorities that Ansible would trust. A client reads only some of their places. */
export async function gatherAuthorities(host: Host, scratch: Scratch): Promise<string> {
  const path = await scratch.newPath();
  await host.apply([
    sh`set -- "\${SSL_CERT_FILE:-/etc/ssl/certs/ca-certificates.crt}"
folders=\${SSL_CERT_DIR:-/etc/ssl/certs}
IFS=:; for folder in $folders; do set -- "$@" "$folder"/????????.[0-9]; done; unset IFS
for folder in ${FOLDERS}; do set -- "$@" "$folder"/*.pem "$folder"/*.crt "$folder"/*.cer; done
for file do shift; if [ -f "$file" ] && [ -r "$file" ]; then set -- "$@" "$file"; fi; done
LC_ALL=C exec awk '/^-----BEGIN CERTIFICATE-----/, /^-----END CERTIFICATE-----/' /dev/null "$@" >${path}`,
  ]);
  return path;
}
