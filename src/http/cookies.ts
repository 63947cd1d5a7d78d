/** Values by name. A cookie that was set without `=` has none. */
export type Cookies = ReadonlyMap<string, string | null>;

/** One host's cookies, by name. */
export type CookieJar = Map<string, { readonly value: string | null; readonly isSecure: boolean }>;

export const cookieValues = (jar: CookieJar): Cookies => new Map(Array.from(jar, ([name, { value }]) => [name, value]));

/** A cookie marked Secure goes only over HTTPS. */
export const cookiesFor = (url: string, jar: CookieJar): Cookies =>
  cookieValues(/^https:/i.test(url) ? jar : new Map([...jar].filter(([, { isSecure }]) => !isSecure)));

export const cookieHeader = (cookies: Cookies): string =>
  Array.from(cookies, ([name, value]) => (value === null ? name : `${name}=${value}`)).join('; ');

/** Brings one host's cookies up to date with the `Set-Cookie` headers of its answer. */
export function keepCookies(offered: readonly string[], hostname: string, jar: CookieJar): void {
  for (const text of offered) {
    const [, name, value] = /^([^=;]+)(?:=([^;]*))?/.exec(text) ?? [];
    if (!name || !isFor(hostname, text)) continue;
    if (hasExpired(text)) jar.delete(name.trim());
    else jar.set(name.trim(), { value: value?.trim() ?? null, isSecure: /;\s*secure\s*(;|$)/i.test(text) });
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
