// One request with the url lookup's options, and the whole of its answer.
import type { IncomingHttpHeaders } from 'node:http';
import { type Config, proxyFor, readBody, sendRequest, trustedAuthorities } from 'fettle/internal';
import type { UrlOptions } from './options.ts';

export interface Answer {
  readonly status: number;
  readonly reason: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

type Headers = Record<string, string>;
type Transport = Pick<UrlOptions, 'timeout' | 'validate_certs' | 'use_proxy' | 'ca_path' | 'ciphers' | 'unix_socket'>;

export const LARGEST_BODY = 128 * 1024 * 1024;

export async function exchange(
  url: URL,
  headers: Headers,
  options: Transport,
  env: Config['env'],
  posted?: string,
): Promise<Answer> {
  const response = await sendRequest(url, {
    method: posted === undefined ? 'GET' : 'POST',
    headers,
    body: posted,
    // The caller decides when to send the URL's credentials.
    auth: undefined,
    agent: false,
    timeout: options.timeout,
    socketPath: options.unix_socket,
    proxy: options.use_proxy && !options.unix_socket ? proxyFor(url, env) : undefined,
    ...(url.protocol === 'https:' && {
      rejectUnauthorized: options.validate_certs,
      ca: trustedAuthorities(env, options.ca_path),
      ciphers: options.ciphers?.join(':'),
    }),
  });
  const tooLarge = () => new Error(`the answer is larger than ${LARGEST_BODY} bytes`);
  const body = await readBody(response, LARGEST_BODY, tooLarge);
  const { statusCode: status = 0, statusMessage: reason = '' } = response;
  return { status, reason, headers: response.headers, body };
}
