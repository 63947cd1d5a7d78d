import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { setTimeout } from 'node:timers/promises';
import { trustedAuthorities } from '../config/authorities.ts';
import { sendRequest } from '../config/http.ts';
import { proxyFor } from '../config/proxy.ts';
import { messageOf } from '../values/diagnostic.ts';
import { tryParseJson } from '../values/json.ts';
import type { Value } from '../values/value.ts';
import { listAt, textAt } from './data.ts';
import { galaxyError, hideCredentials, type Workshop } from './workshop.ts';

const MOST_REDIRECTS = 10;
const ATTEMPTS = 4;
const BUSY_STATUSES = new Set([429, 502, 503, 504]);

export interface RequestOptions {
  /** It is sent only to that origin, and so not to one that a redirect or a reply names. */
  readonly credentials?: { readonly origin: string; readonly authorization: string };
  readonly checkCertificate?: boolean;
  readonly timeout?: number;
  /** Makes it a POST. */
  readonly form?: URLSearchParams;
}

/** Follows redirects, and tries a busy server again. Undefined means 404; any other failure throws. */
export async function request(address: string, workshop: Workshop, options: RequestOptions = {}) {
  hideCredentials(address, workshop);
  if (!URL.canParse(address)) throw galaxyError('bad-url', `"${address}" is not a URL`);
  let url = new URL(address);
  for (let redirects = 0, attempts = 1; ; ) {
    const response = await send(url, workshop, options);
    const { statusCode: status = 0, statusMessage, headers } = response;
    if (status >= 200 && status < 300) return response;
    const reply = await readJson(response, address).catch(() => undefined);
    if (status === 404) return undefined;
    if (status < 400 && headers.location && !options.form && redirects++ < MOST_REDIRECTS) {
      url = new URL(headers.location, url);
    } else if (BUSY_STATUSES.has(status) && attempts++ < ATTEMPTS) {
      const seconds = Math.min(Number.parseInt(headers['retry-after'] ?? '', 10) + 0.1 || attempts, 60);
      await setTimeout(seconds * 1000, undefined, { signal: workshop.signal });
    } else {
      const hint = status === 401 || status === 403 ? "check the server's token" : undefined;
      throw galaxyError('http-status', `${address} answered ${status} ${statusMessage}${reasonIn(reply)}`, hint);
    }
  }
}

/** Undefined when the reply is not JSON. */
export async function readJson(response: IncomingMessage, url: string): Promise<Value | undefined> {
  const body = await text(response).catch((error) => {
    throw galaxyError('http-failed', `the answer of ${url} broke off: ${messageOf(error)}`);
  });
  return tryParseJson(body);
}

/** Version 3 of the API lists its errors, version 1 has one, and an OpenID server has its own form. */
function reasonIn(reply: Value | undefined): string {
  const keys = ['detail', 'title', 'error_description'];
  const reasonOf = (error: Value | undefined) => keys.map((key) => textAt(error, key)).find(Boolean) ?? [];
  return [reply, ...listAt(reply, 'errors')]
    .flatMap(reasonOf)
    .map((reason) => `: ${reason}`)
    .join('');
}

/** Saves what a URL holds in a new file. */
export async function download(url: string, workshop: Workshop, options?: RequestOptions) {
  const response = await request(url, workshop, options);
  if (!response) throw galaxyError('http-status', `${url} answered 404 Not Found`);
  const path = join(workshop.scratch(), 'download');
  const hash = createHash('sha256');
  response.on('data', (chunk) => hash.update(chunk));
  await pipeline(response, createWriteStream(path)).catch((error) => {
    throw galaxyError('http-failed', `the download of ${url} broke off: ${messageOf(error)}`);
  });
  return { path, sha256: hash.digest('hex') };
}

function send(url: URL, { settings, signal }: Workshop, options: RequestOptions): Promise<IncomingMessage> {
  const { credentials, form, checkCertificate = !settings.galaxyIgnoreCerts } = options;
  const headers = {
    'user-agent': 'fettle-galaxy',
    ...(credentials?.origin === url.origin && { authorization: credentials.authorization }),
    ...(form && { 'content-type': 'application/x-www-form-urlencoded' }),
  };
  return sendRequest(url, {
    method: form ? 'POST' : 'GET',
    headers,
    body: form?.toString(),
    signal,
    timeout: options.timeout ?? settings.galaxyServerTimeout,
    rejectUnauthorized: checkCertificate,
    ca: url.protocol === 'https:' ? trustedAuthorities(settings.config.env) : undefined,
    proxy: proxyFor(url, settings.config.env),
    alwaysTunnel: true,
  }).catch((error) => {
    throw galaxyError('http-failed', `cannot reach ${url.origin}: ${messageOf(error)}`);
  });
}
