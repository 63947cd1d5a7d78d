import type { Answer } from './exchange.ts';

export const cookieHeader = (cookies: ReadonlyMap<string, string>): string =>
  Array.from(cookies, ([name, value]) => `${name}=${value}`).join('; ');

/** Brings one host's cookies up to date with its answer. */
export function keepCookies({ headers }: Answer, hostname: string, jar: Map<string, string>): void {
  for (const [header, text] of headers) {
    const [, name, value = ''] = (header === 'set-cookie' && /^([^=;]+)=([^;]*)/.exec(text)) || [];
    if (!name || !isFor(hostname, text)) continue;
    if (hasExpired(text)) jar.delete(name.trim());
    else jar.set(name.trim(), value.trim());
  }
}

function isFor(hostname: string, cookie: string): boolean {
  const domain = /;\s*domain=\.?([^;\s]+)/i.exec(cookie)?.[1]?.toLowerCase();
  return domain === undefined || `.${hostname}`.endsWith(`.${domain}`);
}

/** This is how a server takes a cookie back. */
function hasExpired(cookie: string): boolean {
  const seconds = /;\s*max-age=(-?\d+)/i.exec(cookie)?.[1];
  if (seconds !== undefined) return Number(seconds) <= 0;
  return Date.parse(/;\s*expires=([^;]*)/i.exec(cookie)?.[1] ?? '') <= Date.now();
}
