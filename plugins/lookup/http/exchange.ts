// One request and its answer, directly or through a proxy.
import http, { type ClientRequest, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import https from 'node:https';
import { checkServerIdentity } from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import { type Config, proxyFor, trustedAuthorities } from 'fettle/plugin';
import { HttpsProxyAgent } from 'https-proxy-agent';
import type { UrlOptions } from '../url.ts';

export interface Answer {
  readonly status: number;
  readonly reason: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

type Headers = Record<string, string>;
type Transport = Pick<UrlOptions, 'timeout' | 'validate_certs' | 'use_proxy' | 'ca_path' | 'ciphers' | 'unix_socket'>;

export const LARGEST_BODY = 128 * 1024 * 1024;

export const basicAuthorization = (user: string, password: string): string =>
  `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;

export async function exchange(
  url: URL,
  headers: Headers,
  options: Transport,
  env: Config['env'],
  posted?: string,
): Promise<Answer> {
  const request = open(url, posted === undefined ? 'GET' : 'POST', headers, options, env);
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const giveUp = () => request.destroy(new Error(`no answer for ${options.timeout} seconds`));
    request.on('response', resolve).on('error', reject).on('timeout', giveUp).end(posted);
  });
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    size += chunk.length;
    if (size > LARGEST_BODY) throw new Error(`the answer is larger than ${LARGEST_BODY} bytes`);
    chunks.push(chunk);
  }
  const { statusCode: status = 0, statusMessage: reason = '' } = response;
  return { status, reason, headers: response.headers, body: Buffer.concat(chunks) };
}

function open(url: URL, method: string, headers: Headers, options: Transport, env: Config['env']): ClientRequest {
  const proxy = options.use_proxy && !options.unix_socket ? proxyFor(url, env) : undefined;
  const timeout = options.timeout * 1000;
  const direct = {
    ...urlToHttpOptions(url),
    auth: undefined,
    method,
    headers,
    timeout,
    socketPath: options.unix_socket,
    agent: false,
  };
  if (url.protocol === 'https:') {
    return https.request({
      ...direct,
      agent: proxy ? new HttpsProxyAgent(proxy, { timeout }) : false,
      // The agent does not pass on an IP address, and the certificate would then be checked against localhost.
      checkServerIdentity: (_, certificate) => checkServerIdentity(direct.hostname ?? '', certificate),
      rejectUnauthorized: options.validate_certs,
      ca: trustedAuthorities(env, options.ca_path),
      ciphers: options.ciphers?.join(':'),
    });
  }
  if (!proxy) return http.request(direct);
  // Proxies commonly refuse a tunnel to port 80, so plain HTTP is asked of the proxy itself.
  const { protocol, hostname, port, auth } = urlToHttpOptions(proxy);
  const credentials = auth && { 'proxy-authorization': `Basic ${Buffer.from(auth).toString('base64')}` };
  const forwarded = {
    protocol,
    hostname,
    port,
    path: url.origin + direct.path,
    headers: { host: url.host, ...headers, ...credentials },
  };
  return (protocol === 'https:' ? https : http).request({ ...direct, ...forwarded });
}
