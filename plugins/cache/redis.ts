import { createClient } from '@redis/client';
import { type Controller, defineCache, dumpJson, FettleError, parseJson } from 'fettle/plugin';
import { entryName, readEntries, toEntry } from './shared/entry.ts';
import { askerOf, DEFAULT_PREFIX } from './shared/server.ts';

const CONNECTION = /^(tls:\/\/)?(\[[^\]]+\]|[^:;]+)(?::(\d+)(?::(\d+)(?::(.*))?)?)?$/s;

export default defineCache({
  doc: 'Keeps facts in Redis.',
  async open(controller) {
    const { settings, report } = controller;
    const { factCachingPrefix: prefix = DEFAULT_PREFIX, factCachingTimeout: timeout } = settings;
    // Ansible looks for a host in this sorted set before it reads the host's key.
    const keyset = settings.factCachingRedisKeysetName;
    const options = clientOptions(controller);
    const ask = askerOf(`redis at ${options.socket.host}:${options.socket.port}`, settings.timeout);
    // Every failure also rejects the request that met it.
    const client = createClient(options).on('error', () => {});
    await ask(client.connect()).catch((error) => {
      if (client.isOpen) client.destroy();
      throw error;
    });
    const keyOf = (host: string) => prefix + entryName(host);

    return {
      async get(hosts) {
        const texts = hosts.length === 0 ? [] : await ask(client.mGet(hosts.map(keyOf)));
        return readEntries(hosts, (_, index) => (texts[index] ? parseJson(texts[index]) : undefined), report);
      },
      async set(host, facts) {
        const expiration = timeout > 0 ? { type: 'EX' as const, value: timeout } : undefined;
        const member = { score: Date.now() / 1000, value: entryName(host) };
        const write = client.multi().set(keyOf(host), dumpJson(toEntry(facts)), { expiration });
        await ask(write.zAdd(keyset, member).exec());
      },
      async delete(hosts) {
        if (hosts.length === 0) return;
        await ask(client.multi().del(hosts.map(keyOf)).zRem(keyset, hosts.map(entryName)).exec());
      },
      async close() {
        // Each write that this waits for reports its own failure.
        if (client.isOpen) await ask(client.close()).catch(() => {});
      },
    };
  },
});

function clientOptions({ settings, secrets }: Controller) {
  const [, tls, host, port = '6379', database = '0', password] =
    CONNECTION.exec(settings.factCachingConnection || 'localhost') ?? [];
  if (host === undefined) {
    throw new FettleError({
      code: 'cache-settings',
      summary: 'for redis, fact_caching_connection must be host:port:db or host:port:db:password, perhaps after tls://',
      hint: 'fettle does not support Redis Sentinel',
    });
  }
  if (password) secrets.add(password);
  const address = { host: host.replace(/^\[|\]$/g, ''), port: Number(port), reconnectStrategy: false as const };
  const socket = tls ? { ...address, tls: true as const } : address;
  return { socket, database: Number(database), password, RESP: 2 as const };
}
