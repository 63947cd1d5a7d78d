import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import {
  authorizationFor,
  basicAuthorization,
  type CookieJar,
  cookieHeader,
  cookiesFor,
  keepCookies,
  netrcLogin,
} from 'fettle/internal';
import { type Controller, FettleError, messageOf, str } from 'fettle/plugin';
import { type Answer, exchange, LARGEST_BODY } from './exchange.ts';
import type { UrlOptions } from './options.ts';

const MOST_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

export async function download(address: string, options: UrlOptions, controller: Controller): Promise<Buffer> {
  try {
    const url = new URL(address);
    controller.secrets.add(decodeURIComponent(url.password));
    if (url.protocol === 'file:') return readFileSync(url);
    const { status, reason, headers, body } = await follow(url, options, controller);
    if (status < 200 || status >= 300) throw new Error(`HTTP error ${status} ${reason}`);
    return headers['content-encoding'] === 'gzip' ? gunzipSync(body, { maxOutputLength: LARGEST_BODY }) : body;
  } catch (error) {
    const summary = `cannot fetch ${address.replace(/\/\/[^/]*@/, '//')}: ${messageOf(error)}`;
    throw new FettleError({ code: 'download-failed', summary });
  }
}

async function follow(first: URL, options: UrlOptions, controller: Controller): Promise<Answer> {
  const { env } = controller.settings.config;
  const credentials = credentialsFor(first, options, controller);
  const jar: CookieJar = new Map();
  let url = first;
  for (let redirects = 0; ; redirects++) {
    // Credentials and cookies go only to the site that they were given for.
    const sameSite = url.origin === first.origin || (url.host === first.host && url.protocol === 'https:');
    const headers = headersOf(options, [
      ...(redirects > 0 ? options.unredirected_headers : []),
      ...(sameSite ? [] : ['authorization', 'cookie']),
    ]);
    const cookies = cookiesFor(url.href, jar);
    if (sameSite && cookies.size > 0) headers.cookie ??= cookieHeader(cookies);
    const login = sameSite ? credentials : undefined;
    if (login?.atOnce) headers.authorization ??= basicAuthorization(login.user, login.password);
    let answer = await exchange(url, headers, options, env);
    if (answer.status === 401 && login && !login.atOnce) {
      const offers = answer.headers['www-authenticate'] ?? '';
      const authorization = await authorizationFor(offers, login, { method: 'GET', url: url.href });
      if (authorization) answer = await exchange(url, { ...headers, authorization }, options, env);
    }
    const { location, 'set-cookie': offered = [] } = answer.headers;
    if (sameSite) keepCookies(offered, url.hostname, jar);
    const follows = REDIRECTS.includes(answer.status) && !options.follow_redirects.startsWith('no');
    if (!follows || !location || redirects === MOST_REDIRECTS) return answer;
    url = new URL(location, url);
  }
}

function headersOf(
  { headers = new Map(), http_agent, force }: UrlOptions,
  dropped: readonly string[],
): Record<string, string> {
  const given = Array.from(headers, ([name, value]) => [str(name).toLowerCase(), str(value)] as const);
  const kept = given.filter(([name]) => !dropped.some((other) => other.toLowerCase() === name));
  return {
    'accept-encoding': 'identity',
    'user-agent': http_agent,
    ...(force && { 'cache-control': 'no-cache' }),
    ...Object.fromEntries(kept),
  };
}

function credentialsFor(url: URL, options: UrlOptions, { settings, secrets }: Controller) {
  const user = options.username ?? decodeURIComponent(url.username);
  const password = options.password ?? decodeURIComponent(url.password);
  if (user !== '') return { user, password, atOnce: options.force_basic_auth };
  const entry = options.use_netrc ? netrcLogin(url.hostname, settings.config) : undefined;
  if (!entry) return undefined;
  secrets.add(entry.password);
  return { user: entry.login, password: entry.password, atOnce: true };
}
