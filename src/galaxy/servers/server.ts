import { FettleError } from '../../diagnostics/diagnostic.ts';
import { type Dict, isDict, type List } from '../../values/value.ts';
import { dictAt, listAt, textAt } from '../shared/data.ts';
import { download, type RequestOptions, requestJson, resolveUrl } from '../shared/http.ts';
import { PassingFailure } from '../shared/retry.ts';
import { galaxyError, hideCredentials, type Workshop } from '../shared/workshop.ts';
import { credentialsOf } from './credentials.ts';
import type { ServerSettings } from './server-settings.ts';

/** Version 1 is for roles, and 3 for collections. */
type Api = 'v1' | 'v3';

/** A server that speaks the Galaxy API. */
export class GalaxyServer {
  #options: RequestOptions | undefined;
  #root: Promise<{ url: string; versions: Dict }> | undefined;

  constructor(
    readonly settings: ServerSettings,
    private readonly workshop: Workshop,
  ) {
    for (const secret of [settings.token, settings.password, settings.client_secret])
      workshop.secrets.add(secret ?? '');
    hideCredentials(settings.url, workshop);
  }

  async speaks(api: Api): Promise<boolean> {
    return (await this.#urlOf(api, '')) !== undefined;
  }

  /** Undefined when the server has no such thing, or no such version of the API. */
  async get(api: Api, path: string): Promise<Dict | undefined> {
    const url = await this.#urlOf(api, path);
    return url === undefined ? undefined : this.#fetch(url);
  }

  /** The items on every page of a listing. */
  async list(api: Api, path: string): Promise<List> {
    const items: List = [];
    const seen = new Set<string>();
    for (let url = await this.#urlOf(api, path); url !== undefined && !seen.has(url); ) {
      seen.add(url);
      const page = await this.#fetch(url);
      if (!page && seen.size > 1) throw galaxyError('bad-reply', `a page of a listing is missing: ${url}`);
      items.push(...listAt(page, 'data'), ...listAt(page, 'results'));
      const next = textAt(dictAt(page, 'links'), 'next') ?? textAt(page, 'next_link') ?? textAt(page, 'next');
      url = next ? resolveUrl(next, url).href : undefined;
    }
    return items;
  }

  async download(url: string) {
    return download(resolveUrl(url, this.settings.url).href, this.workshop, this.#requestOptions());
  }

  async #urlOf(api: Api, path: string): Promise<string | undefined> {
    this.#root ??= this.#discover();
    const { url, versions } = await this.#root;
    const prefix = textAt(versions, api);
    return prefix && `${url}/${prefix.replace(/^\/|\/$/g, '')}/${path}`;
  }

  async #discover() {
    const given = this.settings.url.replace(/\/+$/, '');
    let refusal: FettleError | undefined;
    for (const url of possibleRoots(given)) {
      try {
        const ask = (address: string) => requestJson(address, this.workshop, this.#requestOptions());
        // galaxy_ng redirects a root that lacks its slash, while other servers need only know the form without it.
        const reply = (await ask(`${url}/`)) ?? (await ask(url));
        const versions = dictAt(reply?.json, 'available_versions');
        if (versions.size > 0) return { url, versions };
      } catch (error) {
        // A site may refuse one of these paths and serve the other.
        if (!(error instanceof FettleError) || error instanceof PassingFailure || error.code !== 'http-status')
          throw error;
        refusal ??= error;
      }
    }
    throw refusal ?? galaxyError('not-galaxy', `${given} is not a Galaxy server`);
  }

  async #fetch(url: string): Promise<Dict | undefined> {
    const reply = await requestJson(url, this.workshop, this.#requestOptions());
    if (!reply) return undefined;
    if (!isDict(reply.json)) throw galaxyError('bad-reply', `${url} did not answer with a JSON object`);
    return reply.json;
  }

  #requestOptions(): RequestOptions {
    const { validate_certs: checkCertificate, timeout } = this.settings;
    this.#options ??= { credentials: credentialsOf(this.settings, this.workshop), checkCertificate, timeout };
    return this.#options;
  }
}

/**
 * People name either the API's root or the site that has it at /api, and the likelier comes first. A path that holds
 * /api/ further up may be either: Automation Hub's is a root, and Artifactory's is a site.
 */
function possibleRoots(given: string): string[] {
  const { pathname } = resolveUrl(given);
  if (pathname.endsWith('/api')) return [given];
  return pathname.includes('/api/') ? [given, `${given}/api`] : [`${given}/api`, given];
}
