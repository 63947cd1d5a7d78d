// The proxy and the certificates that a destination and the environment call for, as Python's requests finds them.
import { readdirSync } from 'node:fs';
import { BlockList, isIPv4 } from 'node:net';
import { join } from 'node:path';
import { createSecureContext, type SecureContext } from 'node:tls';
import { getOrAdd, messageOf, parseProxy, proxyFor, statusOf, trustedAuthorities } from 'fettle/internal';
import { type ConnectContext, type Controller, FettleError } from 'fettle/plugin';
import type { Endpoint } from './destination.ts';
import type { HttpRoute } from './http-lane.ts';
import type { OwnLogin } from './logins.ts';

type Environment = Controller['settings']['config']['env'];

/** Reading the system's authorities takes tens of milliseconds, so hosts share the result. */
const createContexts = () => new Map<string, SecureContext>();

export function routeTo(login: OwnLogin & Endpoint, context: ConnectContext): HttpRoute {
  const { controller } = context;
  const { env } = controller.settings.config;
  const url = new URL(login.url);
  const proxy = proxyTo(url, login.proxy, env);
  if (url.protocol === 'http:' && proxy?.protocol !== 'https:') return { url, login, proxy };
  const rejectUnauthorized = login.checksCertificate;
  const authorities = login.authorities ?? (env.REQUESTS_CA_BUNDLE || env.CURL_CA_BUNDLE || undefined);
  const client = login.kind === 'certificate' ? login : undefined;
  const key = JSON.stringify([rejectUnauthorized, authorities, client?.certificateFile, client?.keyFile]);
  const secureContext = getOrAdd(context.shared(createContexts), key, () => {
    try {
      return createSecureContext({
        ca: rejectUnauthorized ? readAuthorities(authorities, env) : [],
        cert: client && controller.files.readBytes(client.certificateFile),
        key: client && controller.files.readBytes(client.keyFile),
        // Under TLS 1.3 Windows asks for the certificate after the handshake, which Node cannot answer.
        maxVersion: client && 'TLSv1.2',
      });
    } catch (error) {
      const files = [rejectUnauthorized && authorities, client?.certificateFile, client?.keyFile].filter(Boolean);
      const summary = `cannot use ${files.join(', ')} for WinRM: ${messageOf(error)}`;
      throw new FettleError({ code: 'bad-certificate', summary, hint: 'they must be PEM files, without a passphrase' });
    }
  });
  return { url, login, proxy, secureContext, rejectUnauthorized };
}

/** A folder is one that `openssl rehash` has prepared. */
function readAuthorities(path: string | undefined, env: Environment): Buffer[] | Buffer | undefined {
  if (!path || !statusOf(path)?.isDirectory()) return trustedAuthorities(env, path);
  const names = readdirSync(path).filter((name) => /^[\da-f]{8}\.\d+$/.test(name));
  return names.flatMap((name) => trustedAuthorities(env, join(path, name)) ?? []);
}

function proxyTo(url: URL, chosen: string | undefined, env: Environment): URL | undefined {
  if (chosen !== undefined) return chosen ? parseProxy(chosen, 'ansible_winrm_proxy') : undefined;
  if (isInNetworks(url.hostname, env.no_proxy || env.NO_PROXY || '')) return undefined;
  const all = env.all_proxy ?? env.ALL_PROXY;
  return proxyFor(url, env) ?? proxyFor(url, { ...env, http_proxy: all, https_proxy: all });
}

function isInNetworks(address: string, list: string): boolean {
  const networks = new BlockList();
  for (const [, network = '', bits] of list.matchAll(/([\d.]+)\/(\d+)/g)) {
    if (isIPv4(network) && Number(bits) <= 32) networks.addSubnet(network, Number(bits));
  }
  return isIPv4(address) && networks.check(address);
}
