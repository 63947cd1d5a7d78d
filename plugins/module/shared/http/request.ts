import {
  basicAuthorization,
  type CookieJar,
  type Cookies,
  type Credentials,
  cookieHeader,
  cookiesFor,
  cookieValues,
  keepCookies,
  type Scratch,
} from 'fettle/internal';
import { ModuleFailure, sh, type TaskContext, Unsupported } from 'fettle/plugin';
import { findClient } from './client.ts';
import { type Answer, type Body, type Exchange, headerOf, isSuccess, NO_ANSWER } from './exchange.ts';
import { describeFailure } from './failures.ts';
import { readNetrc, savedLogin, splitCredentials } from './logins.ts';
import { RequestHeaders, type RequestSettings } from './options.ts';
import { type Sender, send } from './send.ts';

export interface Request {
  readonly url: string;
  readonly method?: string;
  readonly headers?: RequestHeaders;
  readonly body?: Body;
  /** Which redirects to follow: `safe` only for GET and HEAD, `urllib2` also those that turn a POST into a GET. */
  readonly redirects?: 'all' | 'none' | 'safe' | 'urllib2';
  readonly saveTo?: string;
  readonly needsBody?: Sender['needsBody'];
  readonly settings: RequestSettings;
}

export interface Response extends Answer {
  /** Where the answer came from, without credentials. */
  readonly url: string;
  readonly redirected: boolean;
  readonly cookies: Cookies;
}

const MOST_REDIRECTS = 10;
const ENDLESS =
  'The HTTP server returned a redirect error that would lead to an infinite loop.\nThe last 30x error message was:\n';
const REDIRECTS = [301, 302, 303, 307, 308];

/** Makes a request from the host. Redirects, logins and proxies are chosen here, so that the rules are the same for every client. */
export async function request(wanted: Request, scratch: Scratch, context: TaskContext): Promise<Response> {
  const { url, credentials } = splitCredentials(wanted.url.trim(), wanted.settings);
  if (credentials) context.controller.secrets.add(credentials.password);
  const { host } = context;
  const { use_netrc, use_gssapi } = wanted.settings;
  const usesNetrc = use_netrc !== false && !credentials && !use_gssapi && /^http/i.test(url);
  const [client, netrc] = await Promise.all([findClient(host, url), usesNetrc ? readNetrc(host) : '']);
  const sender = { client, host, scratch, needsBody: wanted.needsBody };
  const jars = new Map<string, CookieJar>();
  let hop: Exchange = {
    ...wanted,
    url,
    method: wanted.method ?? 'GET',
    headers: wanted.headers ?? new RequestHeaders(),
    body: wanted.method === 'HEAD' ? undefined : wanted.body,
  };
  for (let redirects = 0; ; redirects++) {
    const { hostname } = new URL(hop.url);
    const jar: CookieJar = jars.get(hostname) ?? new Map();
    jars.set(hostname, jar);
    const isHome = isSameSite(url, hop.url);
    const saved = isStepDown(url, hop.url) ? undefined : savedLogin(netrc, hop.url, isHome);
    const logins = { given: isHome ? credentials : undefined, saved, isRedirected: redirects > 0 };
    const answer = await send(complete(hop, logins, cookiesFor(hop.url, jar)), sender).catch((error: unknown) => {
      // Ansible's module would send the first request again.
      throw redirects > 0 && error instanceof Unsupported
        ? new ModuleFailure(error.message, {}, error.diagnostic.hint)
        : error;
    });
    const offered = answer.headers.flatMap(([name, text]) => (name === 'set-cookie' ? text : []));
    keepCookies(offered, hostname, jar);
    const next = redirectOf(hop, answer, wanted.redirects ?? 'urllib2');
    if (!next || redirects === MOST_REDIRECTS) {
      const cookies = new Map([...jars.values()].flatMap((each) => [...cookieValues(each)]));
      const last = next ? { ...answer, reason: ENDLESS + answer.reason } : await decompress(answer, hop, context);
      return { ...last, url: hop.url, redirected: hop.url !== url, cookies };
    }
    hop = next;
  }
}

const isStepDown = (first: string, current: string) => /^https:/i.test(first) && !/^https:/i.test(current);

/** Credentials stay with the host that they are for, and never step down from HTTPS. */
function isSameSite(first: string, current: string): boolean {
  const [from, to] = [new URL(first), new URL(current)];
  return from.hostname === to.hostname && (from.protocol === to.protocol || to.protocol === 'https:');
}

interface Logins {
  readonly given?: Credentials;
  /** From the host's netrc file. */
  readonly saved?: Credentials;
  readonly isRedirected: boolean;
}

/** Adds the headers that Ansible sends by itself. */
function complete(hop: Exchange, { given, saved, isRedirected }: Logins, cookies: Cookies): Exchange {
  const headers = new RequestHeaders(hop.headers);
  headers.setDefault('User-Agent', hop.settings.http_agent ?? 'ansible-httpget');
  headers.setDefault('Accept-Encoding', 'identity');
  headers.setDefault('Connection', 'close');
  if (hop.body) headers.setDefault('Content-Type', 'application/x-www-form-urlencoded');
  else if (['POST', 'PUT', 'PATCH'].includes(hop.method)) headers.setDefault('Content-Length', '0');
  if (cookies.size > 0) headers.setDefault('Cookie', cookieHeader(cookies));
  const { force_basic_auth: isForced, unredirected_headers: unredirected = [] } = hop.settings;
  const unasked = isForced && given ? given : headers.has('Authorization') ? undefined : saved;
  const isWithheld = isRedirected && unredirected.some((name) => name.toLowerCase() === 'authorization');
  if (unasked && !isWithheld) headers.set('Authorization', basicAuthorization(unasked.user, unasked.password));
  return { ...hop, headers, credentials: isForced && /^http/i.test(hop.url) ? undefined : given };
}

function redirectOf(hop: Exchange, answer: Answer, policy: NonNullable<Request['redirects']>): Exchange | undefined {
  const location = locationOf(answer, hop.url) ?? locationOf(answer, hop.url, 'uri');
  if (!location || !REDIRECTS.includes(answer.status ?? 0) || !/^(https?|ftp):/.test(location)) return undefined;
  const keepsBody = answer.status === 307 || answer.status === 308;
  const isSafe = hop.method === 'GET' || hop.method === 'HEAD';
  const allowed = { all: true, none: false, safe: isSafe, urllib2: isSafe || (hop.method === 'POST' && !keepsBody) };
  if (!allowed[policy]) return undefined;
  const headers = hop.headers.without(hop.settings.unredirected_headers ?? []);
  if (keepsBody) return { ...hop, url: location, headers };
  const method = hop.method === 'HEAD' || (answer.status === 301 && hop.method !== 'POST') ? hop.method : 'GET';
  return {
    ...hop,
    url: location,
    method,
    body: undefined,
    headers: headers.without(['Content-Type', 'Content-Length']),
  };
}

export function locationOf(answer: Answer, base: string, header = 'location'): string | undefined {
  const location = headerOf(answer, header);
  const text = location && Buffer.from(location, 'latin1').toString();
  if (!text || !URL.canParse(text, base)) return undefined;
  // Ansible leaves these signs as they are, and a signed URL must not change.
  const asWritten = (escaped: string) =>
    text.includes(escaped) || base.includes(escaped) ? escaped : decodeURIComponent(escaped);
  return new URL(text, base).href.replace(/%(22|27|3C|3E|60|7B|7D)/g, asWritten);
}

async function decompress(answer: Answer, { saveTo, settings, method }: Exchange, { host }: TaskContext) {
  const isPacked = headerOf(answer, 'content-encoding')?.toLowerCase() === 'gzip' && settings.decompress !== false;
  if (!isPacked || method === 'HEAD') return answer;
  if (saveTo) {
    await host.apply([sh`[ ! -s ${saveTo} ] || { mv ${saveTo} ${saveTo}.gz && gzip -d ${saveTo}.gz; }`]);
    return answer;
  }
  if (answer.body.length === 0) return answer;
  const { gunzipSync } = await import('node:zlib');
  try {
    return { ...answer, body: gunzipSync(answer.body, { maxOutputLength: 1 << 28 }) };
  } catch {
    throw new ModuleFailure('the answer is not the gzip data that it claims to be, or unpacks to more than 256 MB');
  }
}

/** Ansible's words for how a request went, which playbooks test. */
export function describe(answer: Answer): string {
  if (answer.status === NO_ANSWER) return describeFailure(answer.reason);
  if (!isSuccess(answer)) return `HTTP Error ${answer.status}: ${answer.reason}`;
  return `OK (${headerOf(answer, 'content-length') ?? 'unknown'} bytes)`;
}
