import { basicAuthorization } from '../config/http.ts';
import { type Dict, isDict, type List } from '../values/value.ts';
import { dictAt, listAt, readDict, textAt } from './data.ts';
import { download, type RequestOptions, readJson, request } from './http.ts';
import { serverSources } from './server-settings.ts';
import { galaxyError, type Workshop } from './workshop.ts';

interface ServerSettings extends Pick<RequestOptions, 'checkCertificate' | 'timeout'> {
  readonly name: string;
  readonly url: string;
  readonly token?: string;
  readonly username?: string;
  readonly password?: string;
  /** Where an OpenID token, or a client's secret, is exchanged for an access token. */
  readonly authUrl?: string;
  readonly clientId?: string;
  readonly clientSecret?: string;
}

/** A server that speaks the Galaxy API: version 1 for roles, and 3 for collections. */
export class GalaxyServer {
  #options: Promise<RequestOptions> | undefined;
  #root: Promise<{ url: string; versions: Dict }> | undefined;

  constructor(
    readonly settings: ServerSettings,
    private readonly workshop: Workshop,
  ) {
    for (const secret of [settings.token, settings.password, settings.clientSecret]) workshop.secrets.add(secret ?? '');
  }

  /** Undefined when the server has no such thing, or no such version of the API. */
  async get(api: 'v1' | 'v3', path: string): Promise<Dict | undefined> {
    const url = await this.#urlOf(api, path);
    return url === undefined ? undefined : this.#fetch(url);
  }

  /** The items on every page of a listing. */
  async list(api: 'v1' | 'v3', path: string): Promise<List> {
    const items: List = [];
    const seen = new Set<string>();
    for (let url = await this.#urlOf(api, path); url !== undefined && !seen.has(url); ) {
      seen.add(url);
      const page = await this.#fetch(url);
      if (!page && seen.size > 1) throw galaxyError('bad-reply', `a page of a listing is missing: ${url}`);
      items.push(...listAt(page, 'data'), ...listAt(page, 'results'));
      const next = textAt(dictAt(page, 'links'), 'next') ?? textAt(page, 'next_link') ?? textAt(page, 'next');
      url = next && new URL(next, url).href;
    }
    return items;
  }

  async download(url: string) {
    return download(new URL(url, this.settings.url).href, this.workshop, await this.#requestOptions());
  }

  async #urlOf(api: string, path: string): Promise<string | undefined> {
    this.#root ??= this.#discover();
    const { url, versions } = await this.#root;
    const prefix = textAt(versions, api);
    return prefix && `${url}/${prefix.replace(/^\/|\/$/g, '')}/${path}`;
  }

  /** People name either the API's root or the site that has it at /api. */
  async #discover() {
    const given = this.settings.url.replace(/\/+$/, '');
    for (const url of /\/api(\/|$)/.test(given) ? [given] : [`${given}/api`, given]) {
      const response = await request(`${url}/`, this.workshop, await this.#requestOptions());
      const versions = dictAt(response && (await readJson(response, url)), 'available_versions');
      if (versions.size > 0) return { url, versions };
    }
    throw galaxyError('not-galaxy', `${given} is not a Galaxy server`);
  }

  async #fetch(url: string, options?: RequestOptions): Promise<Dict | undefined> {
    const response = await request(url, this.workshop, options ?? (await this.#requestOptions()));
    const reply = response && (await readJson(response, url));
    if (response && !isDict(reply)) throw galaxyError('bad-reply', `${url} did not answer with a JSON object`);
    return isDict(reply) ? reply : undefined;
  }

  #requestOptions(): Promise<RequestOptions> {
    const { url, checkCertificate, timeout } = this.settings;
    this.#options ??= this.#authorization().then((authorization) => {
      const credentials =
        authorization && URL.canParse(url) ? { origin: new URL(url).origin, authorization } : undefined;
      return { credentials, checkCertificate, timeout };
    });
    return this.#options;
  }

  async #authorization(): Promise<string | undefined> {
    const { token, username, password = '', authUrl, checkCertificate, timeout } = this.settings;
    if (username) return basicAuthorization(username, password);
    if (!authUrl) return token && `Token ${token}`;
    const { clientId = 'cloud-services', clientSecret } = this.settings;
    const form = new URLSearchParams({
      grant_type: token ? 'refresh_token' : 'client_credentials',
      client_id: clientId,
    });
    if (token) form.set('refresh_token', token);
    if (clientSecret) form.set('client_secret', clientSecret);
    const access = textAt(await this.#fetch(authUrl, { form, checkCertificate, timeout }), 'access_token');
    if (!access) throw galaxyError('bad-reply', `${authUrl} gave no access token`);
    this.workshop.secrets.add(access);
    return `Bearer ${access}`;
  }
}

/** The servers of one command. */
export class Servers {
  readonly #known: GalaxyServer[];
  /** Those to ask, in order. */
  readonly usual: readonly GalaxyServer[];

  constructor(
    private readonly workshop: Workshop,
    { server, token }: { server?: string; token?: string },
  ) {
    const { galaxyServer, galaxyServerList, galaxyTokenPath } = workshop.settings;
    const listed = galaxyServerList.map((name) => new GalaxyServer(configured(name, workshop), workshop));
    const named = server === undefined ? listed : listed.filter(({ settings }) => settings.name === server);
    const fallback = () => ({
      name: 'default',
      url: server ?? galaxyServer,
      token: token ?? (server === undefined ? textAt(readDict(galaxyTokenPath), 'token') : undefined),
    });
    this.usual = named.length > 0 ? named : [new GalaxyServer(fallback(), workshop)];
    this.#known = [...listed, ...this.usual];
  }

  /** The server that a requirement's `source` names, by its name or its URL. */
  named(source: string): GalaxyServer {
    const known = this.#known.find(({ settings }) => settings.name === source || settings.url === source);
    const server = known ?? new GalaxyServer({ name: source, url: source }, this.workshop);
    if (!known) this.#known.push(server);
    return server;
  }
}

function configured(name: string, { settings: { config } }: Workshop): ServerSettings {
  const sources = serverSources(name);
  const read = (key: Exclude<keyof typeof sources, 'validate_certs' | 'timeout'>) =>
    config.read(sources[key]) || undefined;
  const url = read('url');
  if (!url) throw galaxyError('bad-setting', `the Galaxy server ${name} needs a url in [galaxy_server.${name}]`);
  return {
    name,
    url,
    token: read('token'),
    username: read('username'),
    password: read('password'),
    authUrl: read('auth_url'),
    clientId: read('client_id'),
    clientSecret: read('client_secret'),
    checkCertificate: config.read(sources.validate_certs),
    timeout: config.read(sources.timeout),
  };
}
