import { type Host, ModuleFailure, type Reply, textToBytes, Unsupported } from 'fettle/plugin';
import { type Answer, type Client, type Exchange, ftpLogin, lastAnswer, noAnswer, pathOfBody } from './exchange.ts';

const NEEDS_CURL = 'install curl on the host';
/** GNU wget's exit codes for an answer that is not a success: the server refused, or wanted credentials. */
const REFUSED = [6, 8];

const isRefusal = ({ status }: Answer) => status !== null && status >= 300;

const cannot = (client: string, feature: string) => `the host has only ${client}, which cannot be used for ${feature}`;

/** Only for what shows before the first request, since Ansible's module would send that again. */
function refuse(client: string, features: Readonly<Record<string, unknown>>): void {
  const feature = Object.keys(features).find((name) => features[name]);
  if (feature) throw new Unsupported(cannot(client, feature), NEEDS_CURL);
}

function complaintOf({ rc, stderr }: Reply): string {
  const lines = stderr.split('\n');
  const said = lines.filter(
    (line) =>
      /^\S/.test(line) &&
      /error|fail|unable|wget:|closed|No data|certificate/i.test(line) &&
      !line.includes('/dev/null'),
  );
  return said.join(' ').replace(/\S+:\/\/\S+/g, 'the URL') || `wget ended with exit code ${rc}`;
}

/** GNU wget logs a backslash, a tab and each byte that is not ASCII as C would write it. */
function unescaped(answer: Answer): Answer {
  const byteOf = (_: string, code: string) =>
    code === 't' ? '\t' : code === '\\' ? code : String.fromCharCode(Number.parseInt(code, 8));
  return {
    ...answer,
    headers: answer.headers.map(([name, value]) => [name, value.replace(/\\([0-7]{3}|[t\\])/g, byteOf)]),
  };
}

/** The URL goes to its standard input and all else to a private file, so that no secret is in its arguments. */
export const gnuWget = (help: string): Client => ({
  async command(exchange, scratch) {
    const { url, method, headers, body, saveTo, settings } = exchange;
    const credentials = ftpLogin(exchange);
    refuse('wget', { unix_socket: settings.unix_socket, use_gssapi: settings.use_gssapi });
    const commands = {
      method: /^http/i.test(url) ? method : undefined,
      body_file: body && (await pathOfBody(body, scratch)),
      user: credentials?.user,
      password: credentials?.password,
      netrc: 'off',
      // It would remember in ~/.wget-hsts which sites to ask over HTTPS in place of HTTP.
      hsts: help.includes('--no-hsts') ? 'off' : undefined,
      check_certificate: settings.validate_certs === false ? 'off' : undefined,
      ca_certificate: settings.ca_path,
      ca_directory: settings.ca_path && '/dev/null',
      certificate: settings.client_cert,
      private_key: settings.client_key,
      ciphers: settings.ciphers?.join(':'),
      timeout: settings.timeout,
    };
    if (Object.values(commands).some((value) => /[\r\n]/.test(`${value}`))) {
      throw new ModuleFailure(cannot('wget', 'a value with a line break'), {}, NEEDS_CURL);
    }
    const lines = [
      ...Object.entries(commands).flatMap(([name, value]) => (value === undefined ? [] : `${name} = ${value}\n`)),
      ...headers.encoded().map(([name, value]) => `header = ${name}: ${value}\n`),
    ];
    const config = await scratch.write(textToBytes(lines.join('')));
    const flags = ['--server-response', '--content-on-error', '--max-redirect=0', '--tries=1', '--progress=dot:giga'];
    return {
      argv: ['wget', `--config=${config}`, ...flags, '-O', saveTo ?? '-', '-i', '-'],
      env: { LC_ALL: 'C' },
      stdin: textToBytes(`${url}\n`),
    };
  },

  answer(reply, { url }) {
    const answer = unescaped(lastAnswer(reply.stderrBytes.toString('latin1'), '  ', reply.stdoutBytes));
    // wget takes anything that is not HTTP for a document.
    if (reply.rc === 0 && answer.status === null && /^http/i.test(url)) return noAnswer('the answer is not HTTP');
    const isRedirect = Math.floor((answer.status ?? 0) / 100) === 3;
    const isAnswered = reply.rc === 0 || isRedirect || (REFUSED.includes(reply.rc) && isRefusal(answer));
    return isAnswered ? answer : noAnswer(complaintOf(reply));
  },

  head: (log) => (/^Saving to: /m.test(log) ? unescaped(lastAnswer(log, '  ')) : undefined),
});

/** Headers that fettle itself adds, and that hold no secret. */
const PLAIN_HEADERS = ['User-Agent', 'Accept-Encoding', 'If-Modified-Since', 'Cache-Control', 'Content-Type'];
/** Those that BusyBox's wget writes by itself. */
const OWN_HEADERS = ['Content-Length', 'Connection'];

const NO_CHECK = 'validation not implemented';

/** It says so only as it sends a request, so one that holds nothing goes ahead of a body. */
async function checksNone(wget: readonly string[], url: string, host: Host): Promise<boolean> {
  const { stderr } = await host.run({ argv: [...wget, '--spider', '--', new URL(url).origin] });
  return stderr.includes(NO_CHECK);
}

/** It takes everything as arguments, which every user of the host can read, so it gets only plain requests. */
export const busyboxWget = (help: string): Client => ({
  hasFixedAuthorities: true,

  async command({ url, method, headers, body, credentials, saveTo, settings }, scratch, host) {
    const needsCheck = /^https/i.test(url) && settings.validate_certs !== false;
    refuse("BusyBox's wget", {
      credentials: credentials || settings.use_gssapi,
      headers: [...headers.without([...PLAIN_HEADERS, ...OWN_HEADERS])].length > 0,
      'a URL with a query': url.includes('?'),
      [`the method ${method}`]: method !== (body ? 'POST' : 'GET') && method !== 'HEAD',
      'certificates or ciphers of your own': settings.ca_path || settings.client_cert || settings.ciphers,
      unix_socket: settings.unix_socket,
      // Later versions either check them, or say that they do not.
      'checking certificates': needsCheck && /BusyBox v1\.([12]\d|3[01])\./.test(help),
    });
    const wget = [
      'wget',
      // A build without timeouts crashes when it is given one.
      ...(settings.timeout && help.includes('-T SEC') ? ['-T', String(settings.timeout)] : []),
    ];
    if (needsCheck && body) refuse("BusyBox's wget", { 'checking certificates': await checksNone(wget, url, host) });
    const argv = [
      ...[...wget, '-S', '-O', saveTo ?? '-'],
      ...(settings.validate_certs === false ? ['--no-check-certificate'] : []),
      ...(method === 'HEAD' ? ['--spider'] : []),
      ...(body ? ['--post-file', await pathOfBody(body, scratch)] : []),
      ...[...headers.without(OWN_HEADERS)].flatMap(([name, value]) => ['--header', `${name}: ${value}`]),
    ];
    return { argv: [...argv, '--', url] };
  },

  answer(reply: Reply, { settings }: Exchange): Answer {
    const log = reply.stderrBytes.toString('latin1');
    if (settings.validate_certs !== false && log.includes(NO_CHECK)) {
      throw new ModuleFailure(cannot("BusyBox's wget", 'checking certificates'), {}, NEEDS_CURL);
    }
    const answer = lastAnswer(log, '  ', reply.stdoutBytes);
    return reply.rc === 0 || (log.includes('server returned error') && isRefusal(answer))
      ? answer
      : noAnswer(complaintOf(reply));
  },

  head: (log) => (/^writing to stdout/m.test(log) ? lastAnswer(log, '  ') : undefined),
});
