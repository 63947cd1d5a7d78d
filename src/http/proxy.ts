import { unescape as decodeLeniently } from 'node:querystring';
import { urlToHttpOptions } from 'node:url';
import { FettleError } from '../diagnostics/diagnostic.ts';
import type { Environment } from '../machine/expand-path.ts';

const ADDRESS = /^(?:(\w+):\/\/)?(?:([^:]*)(?::(.*))?@)?([^@]*)$/s;

/** The proxy that `http_proxy` or `https_proxy` names for a URL, unless `no_proxy` exempts it. */
export function proxyFor({ protocol, hostname, host }: URL, env: Environment): URL | undefined {
  const name = `${protocol.slice(0, -1)}_proxy`;
  const address = proxyVariable(name, env);
  if (address === '' || isExempt([hostname, host], proxyVariable('no_proxy', env))) return undefined;
  return parseProxy(address, name);
}

/** In any case, but lower case wins, even when it is empty. Under CGI, HTTP_PROXY comes from a request's header. */
function proxyVariable(name: string, env: Environment): string {
  const isFromRequest = name === 'http_proxy' && env.REQUEST_METHOD !== undefined;
  const other = Object.keys(env).find((key) => key.toLowerCase() === name && env[key]);
  return env[name] ?? (other && !isFromRequest ? env[other] : '') ?? '';
}

/** Each entry is a name or the end of one, with or without a port. Python knows no wildcards or networks here. */
function isExempt(names: readonly string[], list: string): boolean {
  const entries = list.split(',').map((entry) => entry.trim().replace(/^\.+/, '').toLowerCase());
  return list === '*' || entries.some((entry) => entry && names.some((name) => `.${name}`.endsWith(`.${entry}`)));
}

/** As in Python, and unlike in a URL, a password may hold a bare `#`, `/`, `?` or `%`. */
export function parseProxy(address: string, variable: string): URL {
  const [, scheme = 'http', user = '', password = '', place] = ADDRESS.exec(address) ?? [];
  if (!/^https?$/i.test(scheme) || !place || !URL.canParse(`${scheme}://${place}`)) {
    const summary = `${variable} is not the address of an HTTP or HTTPS proxy`;
    throw new FettleError({ code: 'bad-proxy', summary, hint: 'write it as http://user:password@host:port' });
  }
  const encoded = (text: string) => encodeURIComponent(decodeLeniently(text));
  return new URL(`${scheme}://${encoded(user)}:${encoded(password)}@${place}`);
}

export function proxyAuthorization(proxy: URL): Record<string, string> {
  const { auth } = urlToHttpOptions(proxy);
  return auth ? { 'proxy-authorization': `Basic ${Buffer.from(auth).toString('base64')}` } : {};
}
