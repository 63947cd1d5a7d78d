import { FettleError } from '../../diagnostics/diagnostic.ts';
import { basicAuthorization } from '../../http/client.ts';
import { textAt } from '../shared/data.ts';
import { type Credentials, requestJson, resolveUrl } from '../shared/http.ts';
import { galaxyError, type Workshop } from '../shared/workshop.ts';
import type { ServerSettings } from './server-settings.ts';

/** console.redhat.com refuses a service account's token that lacks this scope. */
const SERVICE_ACCOUNT_SCOPE = 'api.console';
/** An access token is replaced a little early, so that it does not lapse on its way. */
const USABLE_SHARE_OF_LIFETIME = 0.9;

/** Undefined when the server's settings hold none. */
export function credentialsOf(server: ServerSettings, workshop: Workshop): Credentials | undefined {
  const { name, url, token, username, password = '', auth_url: authUrl, client_secret: clientSecret } = server;
  const { origin } = resolveUrl(url);
  const fixed = (header: string) => ({ origin, authorization: async () => header });
  const passOver = (setting: string, reason: string) => {
    const summary = `the ${setting} of the Galaxy server ${name} is not used, because it has ${reason}`;
    workshop.report({ severity: 'warning', code: 'unused-credential', summary });
  };
  if (username) return fixed(basicAuthorization(username, password));
  if (authUrl) {
    if (token && clientSecret) passOver('token', 'a client_secret');
    return { origin, ...accessTokens(authUrl, server, workshop) };
  }
  if (clientSecret) passOver('client_secret', 'no auth_url');
  return token ? fixed(`Token ${token}`) : undefined;
}

/** Short-lived tokens from an OpenID server. */
function accessTokens(authUrl: string, server: ServerSettings, workshop: Workshop): Omit<Credentials, 'origin'> {
  const options = { form: grantOf(server), checkCertificate: server.validate_certs, timeout: server.timeout };
  let current: { token: string; usableUntil: number } | undefined;

  async function obtain() {
    const askedAt = Date.now();
    const reply = await requestJson(authUrl, workshop, options).catch((error) => {
      // It has had its retries, and is not to have them again for each retry of the request that needs the token.
      throw error instanceof FettleError ? new FettleError({ ...error.diagnostic, code: 'no-access-token' }) : error;
    });
    const token = textAt(reply?.json, 'access_token');
    if (!token) throw galaxyError('no-access-token', `${authUrl} gave no access token`);
    workshop.secrets.add(token);
    const seconds = Number(textAt(reply?.json, 'expires_in') ?? Number.POSITIVE_INFINITY);
    return { token, usableUntil: askedAt + seconds * 1000 * USABLE_SHARE_OF_LIFETIME };
  }

  return {
    async authorization() {
      if (!current || Date.now() >= current.usableUntil) current = await obtain();
      return `Bearer ${current.token}`;
    },
    renew() {
      current = undefined;
    },
  };
}

function grantOf({ name, token, client_id = 'cloud-services', client_secret }: ServerSettings): URLSearchParams {
  const form = (fields: Record<string, string>) => new URLSearchParams({ client_id, ...fields });
  if (client_secret) return form({ grant_type: 'client_credentials', client_secret, scope: SERVICE_ACCOUNT_SCOPE });
  if (token) return form({ grant_type: 'refresh_token', refresh_token: token });
  const hint = `set one in [galaxy_server.${name}]`;
  throw galaxyError('bad-setting', `the Galaxy server ${name} has an auth_url, but no token or client_secret`, hint);
}
