// One GET and its answer, directly or through a proxy.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import http, { type ClientRequest, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { isIP, type Socket } from 'node:net';
import tls from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import type { Config } from 'fettle/plugin';
import type { UrlOptions } from '../url.ts';

export interface Answer {
  readonly status: number;
  readonly reason: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

export const LARGEST_BODY = 128 * 1024 * 1024;

export const basicAuthorization = (user: string, password: string): string =>
  `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;

export async function exchange(
  url: URL,
  headers: Record<string, string>,
  options: UrlOptions,
  env: Config['env'],
): Promise<Answer> {
  const request = await open(
    url,
    headers,
    options,
    options.use_proxy && !options.unix_socket ? proxyFor(url, env) : undefined,
  );
  const [response]: IncomingMessage[] = await once(send(request, options), 'response');
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response ?? []) {
    size += chunk.length;
    if (size > LARGEST_BODY) throw new Error(`the answer is larger than ${LARGEST_BODY} bytes`);
    chunks.push(chunk);
  }
  return {
    status: response?.statusCode ?? 0,
    reason: response?.statusMessage ?? '',
    headers: response?.headers ?? {},
    body: Buffer.concat(chunks),
  };
}

function send(request: ClientRequest, { timeout }: UrlOptions): ClientRequest {
  // An error after the answer has begun also ends its stream, and is reported from there.
  request.on('error', () => {});
  return request.on('timeout', () => request.destroy(new Error(`no answer for ${timeout} seconds`))).end();
}

async function open(
  url: URL,
  headers: Record<string, string>,
  options: UrlOptions,
  proxy?: URL,
): Promise<ClientRequest> {
  const target = { ...urlToHttpOptions(url), auth: undefined, headers, timeout: options.timeout * 1000 };
  const direct: RequestOptions = { ...target, agent: false, socketPath: options.unix_socket };
  if (url.protocol !== 'https:') {
    if (!proxy) return http.request(direct);
    return viaProxy(proxy, { ...target, path: url.origin + target.path, headers: { host: url.host, ...headers } });
  }
  const security = {
    rejectUnauthorized: options.validate_certs,
    ca: trusted(options),
    ciphers: options.ciphers?.join(':'),
  };
  if (!proxy) return https.request({ ...direct, ...security });
  const socket = await tunnel(proxy, `${url.hostname}:${url.port || 443}`, options);
  const host = target.hostname ?? '';
  const createConnection = () => tls.connect({ ...security, socket, host, servername: isIP(host) ? undefined : host });
  return https.request({ ...target, defaultPort: 443, createConnection });
}

function viaProxy(proxy: URL, request: RequestOptions & { headers: Record<string, string> }): ClientRequest {
  const { protocol, hostname, port } = urlToHttpOptions(proxy);
  const [user, password] = [decodeURIComponent(proxy.username), decodeURIComponent(proxy.password)];
  const headers = { ...request.headers, ...(user && { 'proxy-authorization': basicAuthorization(user, password) }) };
  return (protocol === 'https:' ? https : http).request({
    ...request,
    protocol,
    hostname,
    port,
    headers,
    agent: false,
  });
}

async function tunnel(proxy: URL, authority: string, options: UrlOptions): Promise<Socket> {
  const request = viaProxy(proxy, {
    method: 'CONNECT',
    path: authority,
    headers: { host: authority },
    timeout: options.timeout * 1000,
  });
  const [response, socket] = await once(send(request, options), 'connect');
  if (response.statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`the proxy answered ${response.statusCode}`);
}

function proxyFor(url: URL, env: Config['env']): URL | undefined {
  const variable = (name: string) => env[name] ?? env[name.toUpperCase()] ?? '';
  const proxy = variable(`${url.protocol.slice(0, -1)}_proxy`);
  const exempt = variable('no_proxy')
    .split(',')
    .map((entry) => entry.trim().replace(/^\.+/, '').toLowerCase())
    .some((entry) => entry === '*' || [url.hostname, url.host].some((name) => `.${name}`.endsWith(`.${entry}`)));
  return proxy === '' || exempt ? undefined : new URL(proxy.includes('://') ? proxy : `http://${proxy}`);
}

/** Node has its own list of authorities, and knows nothing of those that the system's administrator added. */
const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem'];

function trusted({ ca_path }: UrlOptions): Buffer | undefined {
  const path = ca_path ?? process.env.SSL_CERT_FILE ?? SYSTEM_BUNDLES.find((bundle) => existsSync(bundle));
  return path === undefined ? undefined : readFileSync(path);
}
