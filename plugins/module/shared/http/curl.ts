import type { Scratch } from 'fettle/internal';
import { bytesToText, textToBytes } from 'fettle/plugin';
import { wasSilent, withoutMeter } from './curl-meter.ts';
import {
  type Answer,
  type Client,
  type Exchange,
  ftpLogin,
  headerOf,
  lastAnswer,
  noAnswer,
  pathOfBody,
} from './exchange.ts';

type Setting = readonly [name: string, value: string | number | boolean | undefined];

/** Old versions of curl refuse long lines of configuration. */
const LONGEST_INLINE_BODY = 16_384;
const NO_CONNECTION_RC = 7;
/** Ends a curl whose controller is gone, and so no longer reads its meter. */
const LONGEST_CRAWL_SECONDS = 3600;

const hasTimedOut = (log: string, { settings: { timeout } }: Exchange) => !!timeout && wasSilent(log, timeout);

/** Ansible goes by the first. Older versions of curl go by the last, and so may cut the body short without a word. */
function hasRivalLengths(answer: Answer): boolean {
  const lengths = answer.headers.flatMap(([name, value]) => (name === 'content-length' ? Number(value) : []));
  return new Set(lengths).size > 1 && !/chunked/i.test(headerOf(answer, 'transfer-encoding') ?? '');
}

/** All that curl is told goes to its standard input, so that no URL, header or password is in its arguments. */
export const curl: Client = {
  async command(exchange, scratch, host) {
    const [{ isOnTerminal }, content] = await Promise.all([host.platform(), body(exchange, scratch)]);
    const limits = timeSettings(exchange.settings.timeout, !isOnTerminal);
    const settings = [...requestSettings(exchange), ...connectionSettings(exchange), ...limits, content];
    return { argv: ['curl', '-q', '--config', '-'], stdin: textToBytes(settings.map(configLine).join('')) };
  },

  answer({ rc, stdoutBytes, stderrBytes }, exchange) {
    const whole = stderrBytes.toString('latin1');
    const log = withoutMeter(whole);
    const last = lastAnswer(log, '< ', stdoutBytes);
    if (rc === 0) return hasRivalLengths(last) ? noAnswer('Invalid Content-Length: the answer has several') : last;
    if (/^curl: .*CONNECT/m.test(log) && last.status) {
      return noAnswer(`<urlopen error Tunnel connection failed: ${last.status} ${last.reason}>`);
    }
    const unexplained = hasTimedOut(whole, exchange) ? 'timed out' : `curl ended with exit code ${rc}`;
    // The log holds the request's headers too, so only curl's own complaint may leave this function.
    const complaint = /^curl: (?:\(\d+\) )?(.*)/m.exec(log)?.[1] ?? unexplained;
    const cause = /^\* +(?:connect to .* failed|Immediate connect fail for \S+): (.*)/m.exec(log)?.[1];
    return noAnswer(cause && rc === NO_CONNECTION_RC ? `${complaint} (${cause})` : complaint);
  },

  hasTimedOut,

  head(whole) {
    const log = withoutMeter(whole);
    const latest = log.split(/^> (?=[A-Z]+ \S+ HTTP\/)/m).at(-1) ?? '';
    // What a proxy says to CONNECT is not the server's answer.
    const isWhole = !latest.startsWith('CONNECT ') && /^< \r?\n/m.test(latest.split(/^< HTTP\//m).at(-1) ?? '');
    return isWhole ? lastAnswer(log, '< ') : undefined;
  },
};

function requestSettings({ url, method, headers, saveTo }: Exchange): Setting[] {
  const unwanted = ['Accept', 'Expect', 'Proxy-Connection'].filter((name) => !headers.has(name));
  return [
    ['url', url],
    ['globoff', true],
    ['path-as-is', true],
    ['http1.1', true],
    ['show-error', true],
    ['verbose', true],
    method === 'HEAD' ? ['head', true] : ['request', /^http/i.test(url) && method],
    ['output', method === 'HEAD' ? '/dev/null' : saveTo],
    ...unwanted.map((name): Setting => ['header', `${name}:`]),
    ...headers.encoded().map(([name, value]): Setting => ['header', value ? `${name}: ${value}` : `${name};`]),
  ];
}

function connectionSettings(exchange: Exchange): Setting[] {
  const { settings } = exchange;
  const negotiate = settings.use_gssapi;
  const credentials = negotiate ? exchange.credentials : ftpLogin(exchange);
  return [
    ['user', credentials ? `${credentials.user}:${credentials.password}` : negotiate && ':'],
    ['negotiate', negotiate],
    ['insecure', settings.validate_certs === false],
    ['cacert', settings.ca_path],
    // Otherwise the system's authorities would be trusted too.
    ['capath', settings.ca_path && '/dev/null'],
    ['cert', settings.client_cert?.replace(/[\\:]/g, '\\$&')],
    ['key', settings.client_key],
    ['ciphers', settings.ciphers?.join(':')],
    ['unix-socket', settings.unix_socket],
  ];
}

/** Where its log is not read as it appears, a limit on speed has to stand in for one on silence. */
function timeSettings(timeout: number | undefined, isLogWatched: boolean): Setting[] {
  return [
    ['silent', !timeout || !isLogWatched],
    ['connect-timeout', timeout],
    ['speed-time', timeout && (isLogWatched ? Math.max(timeout, LONGEST_CRAWL_SECONDS) : timeout)],
    ['speed-limit', timeout && 1],
  ];
}

async function body({ body, url }: Exchange, scratch: Scratch): Promise<Setting> {
  if (body instanceof Uint8Array && body.length <= LONGEST_INLINE_BODY) {
    const text = bytesToText(body);
    if (text && !/^@|\0/.test(text)) return ['data-binary', text];
  }
  if (!body) return ['data-binary', undefined];
  const path = await pathOfBody(body, scratch);
  // upload-file needs no memory, but would add the file's name to a URL that ends in a slash.
  return new URL(url).pathname.endsWith('/') ? ['data-binary', `@${path}`] : ['upload-file', path];
}

const ESCAPES: Readonly<Record<string, string>> = { '\n': 'n', '\r': 'r', '\t': 't', '\v': 'v' };

function configLine([name, value]: Setting): string {
  if (!value) return '';
  if (value === true) return `${name}\n`;
  return `${name} = "${String(value).replace(/[\\"\n\r\t\v]/g, (sign) => `\\${ESCAPES[sign] ?? sign}`)}"\n`;
}
