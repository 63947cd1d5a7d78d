import { defineCache, dumpJson, parseJson } from 'fettle/plugin';
import { connectToRedis } from './redis-connection.ts';
import { entryName, readEntries, toEntry } from './shared/entry.ts';
import { DEFAULT_PREFIX } from './shared/server.ts';

export default defineCache({
  doc: 'Keeps facts in Redis.',
  async open(controller) {
    const { settings, report } = controller;
    const { factCachingPrefix: prefix = DEFAULT_PREFIX, factCachingTimeout: timeout } = settings;
    // Ansible looks for a host in this sorted set before it reads the host's key.
    const keyset = settings.factCachingRedisKeysetName;
    const { client, ask } = await connectToRedis(controller);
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
