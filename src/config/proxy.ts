import type { Environment } from './expand-path.ts';

/** The proxy that `http_proxy` or `https_proxy` names for a URL, unless `no_proxy` exempts it. */
export function proxyFor({ protocol, hostname, host }: URL, env: Environment): URL | undefined {
  const variable = (name: string) => env[name] ?? env[name.toUpperCase()] ?? '';
  const exempt = variable('no_proxy').match(/[^\s,.][^\s,]*/g) ?? [];
  if (exempt.some((name) => name === '*' || name === host || `.${hostname}`.endsWith(`.${name}`))) return undefined;
  const proxy = variable(`${protocol.slice(0, -1)}_proxy`);
  return proxy === '' ? undefined : new URL(proxy.includes('://') ? proxy : `http://${proxy}`);
}
