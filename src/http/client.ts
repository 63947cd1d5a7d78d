// HTTP from the controller. Node's HTTP modules are slow to load, so they wait for the first request.
import type { ClientRequest, IncomingMessage } from 'node:http';
import type { RequestOptions } from 'node:https';
import type { Socket } from 'node:net';
import { urlToHttpOptions } from 'node:url';
import { proxyAuthorization } from './proxy.ts';

export interface HttpRequest extends Omit<RequestOptions, 'timeout'> {
  readonly body?: string | Buffer;
  /** How many seconds the server may stay silent. */
  readonly timeout?: number;
  readonly proxy?: URL;
  /** Reach a plain HTTP server by CONNECT too. */
  readonly alwaysTunnel?: boolean;
  /** From `openSocket`, with the same `proxy`. Its owner keeps the time. */
  readonly socket?: Socket;
}

export const basicAuthorization = (user: string, password: string): string =>
  `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;

/** One request, directly or through a proxy. It follows no redirect, and any status is an answer. */
export async function sendRequest(url: URL, { body, ...options }: HttpRequest): Promise<IncomingMessage> {
  const request = await open(url, options);
  return new Promise((resolve, reject) => {
    const giveUp = () => {
      const error = Object.assign(new Error(`no answer within ${options.timeout} seconds`), { code: 'ETIMEDOUT' });
      reject(error);
      request.destroy(error);
    };
    if (options.timeout) request.on('timeout', giveUp);
    request.on('response', resolve).on('error', reject).end(body);
  });
}

/** The whole of an answer's body. Past `limit` bytes, the rest is not read and `tooLarge` gives the error. */
export async function readBody(response: IncomingMessage, limit: number, tooLarge: () => Error): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    size += chunk.length;
    if (size > limit) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function open(url: URL, { proxy, alwaysTunnel, socket, ...options }: HttpRequest): Promise<ClientRequest> {
  const timeout = options.timeout && options.timeout * 1000;
  const direct = { ...urlToHttpOptions(url), ...options, timeout, ...(socket && { createConnection: () => socket }) };
  if (!proxy || (socket && url.protocol === 'https:')) return start(direct);
  if (url.protocol === 'https:' || alwaysTunnel) return tunnel(proxy, direct);
  // Proxies commonly refuse a tunnel to port 80, so plain HTTP is asked of the proxy itself.
  const { protocol, hostname, port } = urlToHttpOptions(proxy);
  const headers = { host: url.host, ...options.headers, ...proxyAuthorization(proxy) };
  return start({ ...direct, protocol, hostname, port, path: url.origin + direct.path, headers });
}

/** Until the proxy answers, the request has no socket, so neither its timeout nor its signal would end the wait. */
async function tunnel(proxy: URL, options: RequestOptions): Promise<ClientRequest> {
  const { HttpsProxyAgent } = await import('https-proxy-agent');
  const { ca, rejectUnauthorized, signal, timeout } = options;
  const tooSlow = new AbortController();
  const connection = { ca, rejectUnauthorized, signal: AbortSignal.any([tooSlow.signal, ...(signal ? [signal] : [])]) };
  const request = await start({ ...options, agent: new HttpsProxyAgent(proxy, connection) });
  const giveUp = () => {
    request.emit('timeout');
    tooSlow.abort();
  };
  const timer = timeout ? setTimeout(giveUp, timeout).unref() : undefined;
  return request.on('proxyConnect', ({ statusCode, statusText }) => {
    clearTimeout(timer);
    // The agent would pass a refusal off as the server's own answer.
    if (statusCode !== 200) request.emit('error', new Error(`the proxy answered ${statusCode} ${statusText}`));
  });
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
