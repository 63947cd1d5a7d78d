import type { Scratch } from 'fettle/internal';
import { bytesToText, textToBytes } from 'fettle/plugin';
import { type Client, type Exchange, lastAnswer, noAnswer, pathOfBody } from './exchange.ts';

type Setting = readonly [name: string, value: string | number | boolean | undefined];

/** Old versions of curl refuse long lines of configuration. */
const LONGEST_INLINE_BODY = 16_384;
const NO_CONNECTION_RC = 7;

/** All that curl is told goes to its standard input, so that no URL, header or password is in its arguments. */
export const curl: Client = {
  async command(exchange, scratch) {
    const settings = [...requestSettings(exchange), ...connectionSettings(exchange), await body(exchange, scratch)];
    return { argv: ['curl', '-q', '--config', '-'], stdin: textToBytes(settings.map(configLine).join('')) };
  },

  answer({ rc, stdoutBytes, stderrBytes }) {
    const log = stderrBytes.toString('latin1');
    if (rc === 0) return lastAnswer(log, '< ', stdoutBytes);
    // The log holds the request's headers too, so only curl's own complaint may leave this function.
    const complaint = /^curl: (?:\(\d+\) )?(.*)/m.exec(log)?.[1] ?? `curl ended with exit code ${rc}`;
    const cause = /^\* +(?:connect to .* failed|Immediate connect fail for \S+): (.*)/m.exec(log)?.[1];
    return noAnswer(cause && rc === NO_CONNECTION_RC ? `${complaint} (${cause})` : complaint);
  },

  head(log) {
    const latest = log.split(/^> (?=[A-Z]+ \S+ HTTP\/)/m).at(-1) ?? '';
    // What a proxy says to CONNECT is not the server's answer.
    const isWhole = !latest.startsWith('CONNECT ') && /^< \r?\n/m.test(latest.split(/^< HTTP\//m).at(-1) ?? '');
    return isWhole ? lastAnswer(log, '< ') : undefined;
  },
};

function requestSettings({ url, method, headers, saveTo }: Exchange): Setting[] {
  const unwanted = ['Accept', 'Expect'].filter((name) => !headers.has(name));
  return [
    ['url', url],
    ['globoff', true],
    ['path-as-is', true],
    ['http1.1', true],
    ['silent', true],
    ['show-error', true],
    ['verbose', true],
    method === 'HEAD' ? ['head', true] : ['request', /^http/i.test(url) && method],
    ['output', method === 'HEAD' ? '/dev/null' : saveTo],
    ...unwanted.map((name): Setting => ['header', `${name}:`]),
    ...Array.from(headers, ([name, value]): Setting => ['header', value ? `${name}: ${value}` : `${name};`]),
  ];
}

function connectionSettings({ credentials, settings, headers }: Exchange): Setting[] {
  const { timeout, use_gssapi: negotiate } = settings;
  return [
    ['user', credentials ? `${credentials.user}:${credentials.password}` : negotiate && ':'],
    [negotiate ? 'negotiate' : 'anyauth', Boolean(credentials || negotiate)],
    ['netrc-optional', settings.use_netrc !== false && !credentials && !negotiate && !headers.has('Authorization')],
    ['noproxy', settings.use_proxy === false && '*'],
    ['insecure', settings.validate_certs === false],
    ['cacert', settings.ca_path],
    ['cert', settings.client_cert?.replace(/[\\:]/g, '\\$&')],
    ['key', settings.client_key],
    ['ciphers', settings.ciphers?.join(':')],
    ['unix-socket', settings.unix_socket],
    ['connect-timeout', timeout],
    ['speed-time', timeout],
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
