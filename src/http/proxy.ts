import { unescape as decodeLeniently } from 'node:querystring';
import { FettleError } from '../diagnostics/diagnostic.ts';
import type { Environment } from '../machine/expand-path.ts';

const ADDRESS = /^(?:(\w+):\/\/)?(?:([^:]*)(?::(.*))?@)?([^@]*)$/s;

/** The proxy that `http_proxy` or `https_proxy` names for a URL, unless `no_proxy` exempts it. */
export function proxyFor({ protocol, hostname, host }: URL, env: Environment): URL | undefined {
  const variable = (name: string) => env[name] ?? env[name.toUpperCase()] ?? '';
  const exempt =
    variable('no_proxy')
      .toLowerCase()
      .match(/[^\s,.][^\s,]*/g) ?? [];
  if (exempt.some((name) => name === '*' || name === host || `.${hostname}`.endsWith(`.${name}`))) return undefined;
  const name = `${protocol.slice(0, -1)}_proxy`;
  return variable(name) === '' ? undefined : parseProxy(variable(name), name);
}

/** As in Python, and unlike in a URL, a password may hold a bare `#`, `/`, `?` or `%`. */
function parseProxy(address: string, variable: string): URL {
  const [, scheme = 'http', user = '', password = '', place] = ADDRESS.exec(address) ?? [];
  if (!/^https?$/i.test(scheme) || !place || !URL.canParse(`${scheme}://${place}`)) {
    const summary = `${variable} is not the address of an HTTP or HTTPS proxy`;
    throw new FettleError({ code: 'bad-proxy', summary, hint: 'write it as http://user:password@host:port' });
  }
  const encoded = (text: string) => encodeURIComponent(decodeLeniently(text));
  return new URL(`${scheme}://${encoded(user)}:${encoded(password)}@${place}`);
}
