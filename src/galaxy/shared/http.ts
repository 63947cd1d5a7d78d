import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { FettleError, messageOf } from '../../diagnostics/diagnostic.ts';
import { tryParseJson } from '../../formats/json/index.ts';
import { trustedAuthorities } from '../../http/authorities.ts';
import { basicAuthorization, sendRequest } from '../../http/client.ts';
import { netrcLogin } from '../../http/netrc.ts';
import { proxyFor } from '../../http/proxy.ts';
import type { Value } from '../../values/value.ts';
import { listAt, textAt } from './data.ts';
import { PassingFailure, RETRIES, withRetries } from './retry.ts';
import { galaxyError, hideCredentials, type Workshop } from './workshop.ts';

const MOST_REDIRECTS = 10;
/** galaxy.ansible.com's front end answers 520 to a client that asks too often. */
const RATE_LIMIT_STATUSES = [429, 520];
const GATEWAY_STATUSES = [502, 503, 504];
const BROKEN_LINK_CODES: readonly unknown[] = ['ETIMEDOUT', 'ECONNRESET', 'EPIPE'];

export interface Credentials {
  /** They are sent only to this origin, and so not to one that a redirect or a reply names. */
  readonly origin: string;
  /** The header's value for the next request. */
  authorization(): Promise<string>;
  /** The server has refused that value. The next one is to be new. */
  renew?(): void;
}

export interface RequestOptions {
  readonly credentials?: Credentials;
  readonly checkCertificate?: boolean;
  readonly timeout?: number;
  /** Makes it a POST. */
  readonly form?: URLSearchParams;
}

/** Undefined means 404. `json` is undefined when the reply is something else. */
export function requestJson(address: string, workshop: Workshop, options: RequestOptions) {
  return withRetries(workshop, async () => {
    const response = await request(address, workshop, options);
    return response && { json: await readJson(response, address) };
  });
}

/** Saves what a URL holds in a new file. */
export function download(address: string, workshop: Workshop, options: RequestOptions = {}) {
  return withRetries(workshop, async () => {
    const response = await request(address, workshop, options);
    if (!response) throw galaxyError('http-status', `${address} answered 404 Not Found`);
    const path = join(workshop.scratch(), 'download');
    const hash = createHash('sha256');
    response.on('data', (chunk) => hash.update(chunk));
    await pipeline(response, createWriteStream(path)).catch((error) => {
      throw linkFailure(`the download of ${address} broke off`, error);
    });
    return { path, sha256: hash.digest('hex') };
  });
}

export function resolveUrl(address: string, base?: string | URL): URL {
  if (!URL.canParse(address, base?.toString())) throw galaxyError('bad-url', `"${address}" is not a URL`);
  return new URL(address, base);
}

/** Follows redirects. Undefined means 404; any other failure throws. */
async function request(address: string, workshop: Workshop, options: RequestOptions) {
  hideCredentials(address, workshop);
  const first = resolveUrl(address);
  const { credentials, form } = options;
  let url = first;
  for (let redirects = 0, wasRenewed = false; ; ) {
    const own = credentials?.origin === url.origin ? credentials : undefined;
    const authorization = own ? await own.authorization() : form ? undefined : fromNetrc(url, first, workshop);
    const response = await send(url, authorization, workshop, options);
    const { statusCode: status = 0, headers } = response;
    if (status >= 200 && status < 300) return response;
    const reply = await readJson(response, address).catch(() => undefined);
    if (status === 404) return undefined;
    if (status < 400 && headers.location && !form && redirects++ < MOST_REDIRECTS) {
      url = resolveUrl(headers.location, url);
    } else if (status === 401 && own?.renew && !wasRenewed) {
      own.renew();
      wasRenewed = true;
    } else throw refusal(address, response, reply);
  }
}

/** A redirect gets a login only if the file names its host, and never when it leaves TLS. */
function fromNetrc(url: URL, first: URL, { settings, secrets }: Workshop): string | undefined {
  const entry = url.username === '' ? netrcLogin(url.hostname, settings.config) : undefined;
  const leavesTls = first.protocol === 'https:' && url.protocol !== 'https:';
  if (!entry || leavesTls || (entry.isDefault && url.origin !== first.origin)) return undefined;
  secrets.add(entry.password);
  return basicAuthorization(entry.login, entry.password);
}

async function send(url: URL, authorization: string | undefined, workshop: Workshop, options: RequestOptions) {
  const { settings, signal } = workshop;
  const { form, checkCertificate = !settings.galaxyIgnoreCerts } = options;
  const proxy = proxyFor(url, settings.config.env);
  try {
    return await sendRequest(url, {
      method: form ? 'POST' : 'GET',
      headers: {
        'user-agent': 'fettle-galaxy',
        ...(authorization && { authorization }),
        ...(form && { 'content-type': 'application/x-www-form-urlencoded' }),
      },
      body: form?.toString(),
      signal,
      timeout: options.timeout ?? settings.galaxyServerTimeout,
      rejectUnauthorized: checkCertificate,
      ca: url.protocol === 'https:' ? trustedAuthorities(settings.config.env) : undefined,
      proxy,
      alwaysTunnel: true,
    });
  } catch (error) {
    throw linkFailure(`cannot reach ${url.origin}`, error);
  }
}

async function readJson(response: IncomingMessage, address: string): Promise<Value | undefined> {
  const body = await text(response).catch((error) => {
    throw linkFailure(`the answer of ${address} broke off`, error);
  });
  return tryParseJson(body);
}

function linkFailure(what: string, error: unknown): FettleError {
  const problem = { code: 'http-failed', summary: `${what}: ${messageOf(error)}` };
  const mayPass = BROKEN_LINK_CODES.includes((error as NodeJS.ErrnoException).code);
  return mayPass ? new PassingFailure(problem, RETRIES.mishap) : new FettleError(problem);
}

function refusal(address: string, response: IncomingMessage, reply: Value | undefined): FettleError {
  const { statusCode: status = 0, statusMessage, headers } = response;
  const problem = { code: 'http-status', summary: `${address} answered ${status} ${statusMessage}${reasonIn(reply)}` };
  const retryAfter = headers['retry-after'];
  if (RATE_LIMIT_STATUSES.includes(status)) return new PassingFailure(problem, RETRIES.rateLimit, retryAfter);
  if (GATEWAY_STATUSES.includes(status)) return new PassingFailure(problem, RETRIES.mishap, retryAfter);
  const hint = status === 401 || status === 403 ? "check the server's token, or its entry in ~/.netrc" : undefined;
  return new FettleError({ ...problem, hint });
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
