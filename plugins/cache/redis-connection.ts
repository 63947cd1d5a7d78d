import { createClient } from '@redis/client';
import { type Settings, trustedAuthorities } from 'fettle/internal';
import { type Controller, FettleError } from 'fettle/plugin';
import { askerOf } from './shared/server.ts';

const SERVER =
  /^(?<tls>tls:\/\/)?(?<host>\[[^\]]+\]|[^:;]+)(?::(?<port>\d+)(?::(?<database>\d+)(?::(?<password>.*))?)?)?$/s;
const SENTINELS =
  /^(?<tls>tls:\/\/)?(?<sentinels>(?:(?:\[[^\]]+\]|[^:;]+):\d+;)+)(?<database>\d+)(?::(?<password>.*))?$/s;

interface Server {
  readonly host?: string;
  readonly port?: string;
  readonly tls?: string;
  readonly database?: string;
  readonly password?: string;
}

/** Connects to the server that `fact_caching_connection` names, or to the master that its sentinels name. */
export async function connectToRedis({ settings, secrets }: Controller) {
  const written = settings.factCachingConnection || 'localhost';
  const parts = (SERVER.exec(written) ?? SENTINELS.exec(written))?.groups;
  if (!parts) {
    throw badSetting(
      'for redis, fact_caching_connection must be host:port:db or host:port:db:password, perhaps after tls://',
      'for Sentinel, write host:port;host:port;db:password',
    );
  }
  const { sentinels, tls, password = '' } = parts;
  secrets.add(password);
  return connect({ ...parts, ...(sentinels && (await findMaster(sentinels, tls, settings))) }, settings);
}

async function connect({ host = '', port = '6379', tls, database = '0', password }: Server, settings: Settings) {
  const address = { host: host.replace(/^\[|\]$/g, ''), port: Number(port), reconnectStrategy: false as const };
  const socket = tls ? { ...address, tls: true as const, ca: trustedAuthorities(settings.config.env) } : address;
  // Every failure also rejects the request that met it.
  const client = createClient({ socket, database: Number(database), password, RESP: 2 }).on('error', () => {});
  const ask = askerOf(`redis at ${host}:${port}`, settings.timeout);
  await ask(client.connect()).catch((error) => {
    if (client.isOpen) client.destroy();
    throw error;
  });
  return { client, ask };
}

/** The first sentinel that knows the service answers. */
async function findMaster(sentinels: string, tls: string | undefined, settings: Settings): Promise<Server> {
  const service = settings.factCachingRedisSentinel;
  if (!service) throw badSetting('Redis Sentinel needs the name of a service', 'set fact_caching_redis_sentinel');
  let failure: unknown;
  for (const [, host, port] of sentinels.matchAll(/([^;]+):(\d+);/g)) {
    try {
      const { client, ask } = await connect({ host, port, tls }, settings);
      const question = client.sendCommand<string[] | null>(['SENTINEL', 'GET-MASTER-ADDR-BY-NAME', service]);
      const master = await ask(question).finally(() => client.isOpen && client.destroy());
      if (master) return { host: master[0], port: master[1] };
      failure = badSetting(`the sentinel at ${host}:${port} knows no service "${service}"`);
    } catch (error) {
      failure ??= error;
    }
  }
  throw failure;
}

const badSetting = (summary: string, hint?: string) => new FettleError({ code: 'cache-settings', summary, hint });
