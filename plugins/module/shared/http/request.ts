import {
  basicAuthorization,
  type CookieJar,
  cookieHeader,
  cookiesFor,
  cookieValues,
  keepCookies,
  notUnderstood,
  percentDecode,
  type Scratch,
} from 'fettle/internal';
import { ModuleFailure, repr, sh, type TaskContext, Unsupported } from 'fettle/plugin';
import { findClient } from './client.ts';
import {
  type Answer,
  type Body,
  type Client,
  type Credentials,
  type Exchange,
  headerOf,
  NO_ANSWER,
} from './exchange.ts';
import { describeFailure } from './failures.ts';
import { RequestHeaders, type RequestSettings } from './options.ts';

export interface Request {
  readonly url: string;
  readonly method?: string;
  readonly headers?: RequestHeaders;
  readonly body?: Body;
  /** Which redirects to follow: `safe` only for GET and HEAD, `urllib2` also those that turn a POST into a GET. */
  readonly redirects?: 'all' | 'none' | 'safe' | 'urllib2';
  readonly saveTo?: string;
  /** Whether to wait for the body of a success with these headers. Without this, always. */
  readonly needsBody?: (head: Answer) => boolean;
  readonly settings: RequestSettings;
}

export interface Response extends Answer {
  /** Where the answer came from, without credentials. */
  readonly url: string;
  readonly redirected: boolean;
  readonly cookies: ReadonlyMap<string, string>;
}

const MOST_REDIRECTS = 10;
const ENDLESS =
  'The HTTP server returned a redirect error that would lead to an infinite loop.\nThe last 30x error message was:\n';
const REDIRECTS = [301, 302, 303, 307, 308];

/** Makes a request from the host. Redirects are followed from here, so that the rules are the same for every client. */
export async function request(wanted: Request, scratch: Scratch, context: TaskContext): Promise<Response> {
  const { url, credentials } = splitCredentials(wanted.url.trim(), wanted.settings);
  if (credentials) context.controller.secrets.add(credentials.password);
  const client = await findClient(context.host, url);
  const jars = new Map<string, CookieJar>();
  let hop: Exchange = {
    ...wanted,
    url,
    method: wanted.method ?? 'GET',
    headers: wanted.headers ?? new RequestHeaders(),
  };
  for (let redirects = 0; ; redirects++) {
    const { hostname } = new URL(hop.url);
    const jar: CookieJar = jars.get(hostname) ?? new Map();
    jars.set(hostname, jar);
    if (isStepDown(url, hop.url)) hop = { ...hop, settings: { ...hop.settings, use_netrc: false } };
    const exchange = complete(hop, isSameSite(url, hop.url) ? credentials : undefined, cookiesFor(hop.url, jar));
    const answer = await send(client, exchange, wanted.needsBody, scratch, context).catch((error: unknown) => {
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

/** A body that is not needed may never end, so the client is stopped. An upload is never cut short. */
async function send(
  client: Client,
  exchange: Exchange,
  needsBody: Request['needsBody'],
  scratch: Scratch,
  { host }: TaskContext,
): Promise<Answer> {
  const sufficientHead = (log: string) => {
    const head = needsBody && !exchange.body ? client.head?.(log) : undefined;
    return head?.status && isSuccess(head) && !needsBody?.(head) ? head : undefined;
  };
  const [command, { env }] = await Promise.all([client.command(exchange, scratch, host), host.platform()]);
  const reply = await host.run({
    ...command,
    env: { ...proxyVariables(env), ...command.env },
    stopWhen: needsBody && ((log) => sufficientHead(log) !== undefined),
  });
  // This comes first, since it may refuse what the client did.
  const answer = client.answer(reply, exchange);
  // An error page must not pass for the document. The log is not shown, since it holds the request's headers.
  if (answer.status === null && /^http/i.test(exchange.url)) {
    throw notUnderstood(command.argv[0] ?? '', 'it gave no HTTP status');
  }
  return sufficientHead(reply.stderrBytes.toString('latin1')) ?? answer;
}

/** Ansible reads these in either case, which curl and wget do not; and it ignores all_proxy, which curl obeys. */
function proxyVariables(env: ReadonlyMap<string, string>): Record<string, string> {
  const given = ['http_proxy', 'https_proxy', 'ftp_proxy', 'no_proxy'].flatMap((name) => {
    const value = env.get(name) ?? env.get(name.toUpperCase());
    return value ? [[name, value]] : [];
  });
  const ignored = ['all_proxy', 'ALL_PROXY'].filter((name) => env.has(name)).map((name) => [name, '']);
  return Object.fromEntries([...given, ...ignored]);
}

function splitCredentials(url: string, settings: RequestSettings): { url: string; credentials?: Credentials } {
  if (!/^(https?|ftp|file):\/\//i.test(url) || /[\0-\x1f]/.test(url) || !URL.canParse(url)) {
    const shown = url.replace(/\/\/.*@/s, '//');
    throw new ModuleFailure(
      `unknown url type: ${repr(shown)}`,
      { url: shown, status: NO_ANSWER },
      'a URL starts with http:// or https://',
    );
  }
  const { username, password } = new URL(url);
  const bare = url.replace(/^([^/]+\/\/)[^/?#]*@/, '$1');
  if (settings.url_username) {
    return { url: bare, credentials: { user: settings.url_username, password: settings.url_password ?? '' } };
  }
  if (!username) return { url };
  return { url: bare, credentials: { user: percentDecode(username), password: percentDecode(password) } };
}

const isStepDown = (first: string, current: string) => /^https:/i.test(first) && !/^https:/i.test(current);

/** Credentials stay with the host that they are for, and never step down from HTTPS. */
function isSameSite(first: string, current: string): boolean {
  const [from, to] = [new URL(first), new URL(current)];
  return from.hostname === to.hostname && (from.protocol === to.protocol || to.protocol === 'https:');
}

/** Adds the headers that Ansible sends by itself. */
function complete(hop: Exchange, credentials: Credentials | undefined, cookies: ReadonlyMap<string, string>): Exchange {
  const headers = new RequestHeaders(hop.headers);
  headers.setDefault('User-Agent', hop.settings.http_agent ?? 'ansible-httpget');
  headers.setDefault('Accept-Encoding', 'identity');
  headers.setDefault('Connection', 'close');
  if (hop.body) headers.setDefault('Content-Type', 'application/x-www-form-urlencoded');
  else if (['POST', 'PUT', 'PATCH'].includes(hop.method)) headers.setDefault('Content-Length', '0');
  if (cookies.size > 0) headers.setDefault('Cookie', cookieHeader(cookies));
  if (!credentials || !hop.settings.force_basic_auth) return { ...hop, headers, credentials };
  headers.setDefault('Authorization', basicAuthorization(credentials.user, credentials.password));
  return { ...hop, headers };
}

function redirectOf(hop: Exchange, answer: Answer, policy: NonNullable<Request['redirects']>): Exchange | undefined {
  const location = locationOf(answer, hop.url);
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

export function locationOf(answer: Answer, base: string): string | undefined {
  const location = headerOf(answer, 'location');
  const text = location && Buffer.from(location, 'latin1').toString();
  return text && URL.canParse(text, base) ? new URL(text, base).href : undefined;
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

export const isSuccess = ({ status }: Answer): boolean => status === null || (status >= 200 && status < 300);

/** Ansible's words for how a request went, which playbooks test. */
export function describe(answer: Answer): string {
  if (answer.status === NO_ANSWER) return describeFailure(answer.reason);
  if (!isSuccess(answer)) return `HTTP Error ${answer.status}: ${answer.reason}`;
  return `OK (${headerOf(answer, 'content-length') ?? 'unknown'} bytes)`;
}

/** The name that the server suggests for a download, or else the last part of its URL. Never a path. */
export function fileNameOf(response: Response): string {
  const disposition = Buffer.from(headerOf(response, 'content-disposition') ?? '', 'latin1').toString();
  const encoded = /filename\*=utf-8'[^']*'([^;]+)/i.exec(disposition)?.[1];
  const plain = /filename=(?:"([^"]*)"|([^;]*))/i.exec(disposition);
  const candidates = [encoded && percentDecode(encoded), plain?.[1], plain?.[2], new URL(response.url).pathname];
  const names = candidates.map((path) => path?.split('/').at(-1)?.trim());
  return names.find((name) => name && !/^\.\.?$|\0/.test(name)) ?? 'index.html';
}
