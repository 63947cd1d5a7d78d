// HTTP from the controller. Node's HTTP modules are slow to load, so they wait for the first request.
import type { ClientRequest, IncomingMessage } from 'node:http';
import type { RequestOptions } from 'node:https';
import { urlToHttpOptions } from 'node:url';

export interface HttpRequest extends Omit<RequestOptions, 'timeout'> {
  readonly body?: string;
  /** How many seconds the server may stay silent. */
  readonly timeout?: number;
  readonly proxy?: URL;
  /** Reach a plain HTTP server by CONNECT too. */
  readonly alwaysTunnel?: boolean;
}

export const basicAuthorization = (user: string, password: string): string =>
  `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;

/** One request, directly or through a proxy. It follows no redirect, and any status is an answer. */
export async function sendRequest(url: URL, { body, ...options }: HttpRequest): Promise<IncomingMessage> {
  const request = await open(url, options);
  return new Promise((resolve, reject) => {
    const giveUp = () => request.destroy(new Error(`no answer within ${options.timeout} seconds`));
    if (options.timeout) request.on('timeout', giveUp);
    request.on('response', resolve).on('error', reject).end(body);
  });
}

async function open(url: URL, { proxy, alwaysTunnel, ...options }: HttpRequest): Promise<ClientRequest> {
  const timeout = options.timeout && options.timeout * 1000;
  const direct = { ...urlToHttpOptions(url), ...options, timeout };
  if (!proxy) return start(direct);
  if (url.protocol === 'https:' || alwaysTunnel) {
    const { HttpsProxyAgent } = await import('https-proxy-agent');
    return start({ ...direct, agent: new HttpsProxyAgent(proxy, { timeout }) });
  }
  // Proxies commonly refuse a tunnel to port 80, so plain HTTP is asked of the proxy itself.
  const { protocol, hostname, port, auth } = urlToHttpOptions(proxy);
  const credentials = auth && { 'proxy-authorization': `Basic ${Buffer.from(auth).toString('base64')}` };
  const headers = { host: url.host, ...options.headers, ...credentials };
  return start({ ...direct, protocol, hostname, port, path: url.origin + direct.path, headers });
}

async function start(options: RequestOptions): Promise<ClientRequest> {
  if (options.protocol !== 'https:') return (await import('node:http')).request(options);
  const [https, tls] = await Promise.all([import('node:https'), import('node:tls')]);
  return https.request({
    ...options,
    // A proxy's agent does not pass on an IP address, and the certificate would then be checked against localhost.
    checkServerIdentity: (_, certificate) => tls.checkServerIdentity(options.hostname ?? '', certificate),
  });
}
