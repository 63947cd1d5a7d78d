import { createHash } from 'node:crypto';
import { defineCache, dumpJson, parseJson } from 'fettle/plugin';
import { Client } from 'memjs';
import { entryName, readEntries, toEntry } from './shared/entry.ts';
import { askerOf, DEFAULT_PREFIX } from './shared/server.ts';

/** memcached reads a longer lifetime as a date. */
const LONGEST_LIFETIME = 30 * 24 * 60 * 60;

/** memcached hangs up on a key of more bytes. */
const LONGEST_KEY = 250;

const fitted = (key: string) =>
  Buffer.byteLength(key) > LONGEST_KEY ? createHash('sha256').update(key).digest('hex') : key;

export default defineCache({
  doc: 'Keeps facts in memcached.',
  open({ settings, report }) {
    const { factCachingPrefix: prefix = DEFAULT_PREFIX, factCachingTimeout: timeout } = settings;
    const addresses = (settings.factCachingConnection || '127.0.0.1:11211').replace(/\s/g, '');
    const ask = askerOf(`memcached at ${addresses.replace(/[^,]*@/g, '')}`, settings.timeout);
    const options = { retries: 1, timeout: settings.timeout, conntimeout: settings.timeout, logger: { log() {} } };
    const client = Client.create(addresses, options);
    // Ansible stores Python pickles, so the two tools must not read each other's keys.
    const keyOf = (host: string) => fitted(`${prefix}json_${entryName(host)}`);
    let lastWrite: Promise<unknown> = Promise.resolve();

    function write(request: Promise<unknown>): Promise<void> {
      const written = ask(request).then(() => {});
      lastWrite = Promise.allSettled([lastWrite, written]).then(() => {});
      return written;
    }

    return {
      async get(hosts) {
        const replies = await ask(Promise.all(hosts.map((host) => client.get(keyOf(host)))));
        const texts = replies.map(({ value }) => value?.toString());
        return readEntries(hosts, (_, index) => (texts[index] ? parseJson(texts[index]) : undefined), report);
      },
      set(host, facts) {
        const expires = timeout > LONGEST_LIFETIME ? Math.floor(Date.now() / 1000) + timeout : timeout;
        return write(client.set(keyOf(host), dumpJson(toEntry(facts)), { expires }));
      },
      delete: (hosts) => write(Promise.all(hosts.map((host) => client.delete(keyOf(host))))),
      async close() {
        await lastWrite;
        client.close();
      },
    };
  },
});
