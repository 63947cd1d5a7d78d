import { FettleError } from '../../diagnostics/diagnostic.ts';
import { readDict, textAt } from '../shared/data.ts';
import { PassingFailure } from '../shared/retry.ts';
import type { Workshop } from '../shared/workshop.ts';
import { GalaxyServer } from './server.ts';
import { listedServer } from './server-settings.ts';

/** The servers of one command. */
export class Servers {
  readonly #known: GalaxyServer[];
  /** Those that have used up their retries once, and are not waited for again. */
  readonly #givenUp = new Map<GalaxyServer, FettleError>();
  /** Those to ask, in order. */
  readonly usual: readonly GalaxyServer[];

  constructor(
    private readonly workshop: Workshop,
    { server, token }: { server?: string; token?: string },
  ) {
    const { galaxyServer, galaxyServerList, galaxyTokenPath, config } = workshop.settings;
    const listed = galaxyServerList.map((name) => new GalaxyServer(listedServer(name, config), workshop));
    const named = server === undefined ? listed : listed.filter(({ settings }) => settings.name === server);
    const fallback = () => ({
      name: 'default',
      url: server ?? galaxyServer,
      token: token ?? (server === undefined ? textAt(readDict(galaxyTokenPath), 'token') : undefined),
    });
    this.usual = named.length > 0 ? named : [new GalaxyServer(fallback(), workshop)];
    this.#known = [...listed, ...this.usual];
    if (token && named.length > 0) {
      const summary = '--token is not sent to the servers of server_list';
      const hint = 'give a URL to --server, or set the token in [galaxy_server.NAME]';
      workshop.report({ severity: 'warning', code: 'unused-credential', summary, hint });
    }
  }

  /** The server that a requirement's `source` names, by its name or its URL. */
  #named(source: string): GalaxyServer {
    const known = this.#known.find(({ settings }) => settings.name === source || settings.url === source);
    const server = known ?? new GalaxyServer({ name: source, url: source }, this.workshop);
    if (!known) this.#known.push(server);
    return server;
  }

  /**
   * Asks each server in turn, or only the one that `source` names. One that fails is passed over with a warning, unless
   * it is the last and none has answered.
   */
  async *answers<T>(ask: (server: GalaxyServer) => Promise<T>, source?: string): AsyncGenerator<[GalaxyServer, T]> {
    const servers = source ? [this.#named(source)] : this.usual;
    let failures = 0;
    for (const server of servers) {
      try {
        if (this.#givenUp.has(server)) throw this.#givenUp.get(server);
        yield [server, await ask(server)];
      } catch (error) {
        if (!(error instanceof FettleError) || this.workshop.signal.aborted || ++failures === servers.length)
          throw error;
        if (error instanceof PassingFailure) this.#givenUp.set(server, error);
        const summary = `skipping the Galaxy server ${server.settings.name}: ${error.message}`;
        this.workshop.report({ ...error.diagnostic, severity: 'warning', summary });
      }
    }
  }
}
