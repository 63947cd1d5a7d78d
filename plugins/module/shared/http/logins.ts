import { authorizationFor, type Credentials, loginIn, percentDecode } from 'fettle/internal';
import { ModuleFailure, type ReadOnlyHost, repr, sh } from 'fettle/plugin';
import { type Answer, type Exchange, NO_ANSWER } from './exchange.ts';
import type { RequestSettings } from './options.ts';

/** The URL without its login, and the login that the task gives in either place. */
export function splitCredentials(url: string, settings: RequestSettings): { url: string; credentials?: Credentials } {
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

/** Each client would look in another place, and read the file by its own rules. */
export const readNetrc = (host: ReadOnlyHost): Promise<string> =>
  host.query(sh`file=\${NETRC-$HOME/.netrc}; if [ -f "$file" ] && [ -r "$file" ]; then exec cat <"$file"; fi`);

/** The default entry is not for a site that only a redirect has named. */
export function savedLogin(netrc: string, url: string, isFirstSite: boolean): Credentials | undefined {
  const entry = loginIn(netrc, new URL(url).hostname);
  return entry && (isFirstSite || !entry.isDefault) ? { user: entry.login, password: entry.password } : undefined;
}

export async function answerChallenge(refusal: Answer, exchange: Exchange): Promise<string | undefined> {
  const { credentials } = exchange;
  if (refusal.status !== 401 || !credentials || exchange.settings.use_gssapi) return undefined;
  const offers = refusal.headers.flatMap(([name, offer]) => (name === 'www-authenticate' ? offer : []));
  return authorizationFor(offers.join(', '), credentials, exchange);
}
