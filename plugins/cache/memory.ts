import { type Dict, defineCache } from 'fettle/plugin';

export default defineCache({
  doc: 'Keeps facts for one run.',
  open() {
    const stored = new Map<string, Dict>();
    return {
      async get(hosts) {
        const wanted = new Set(hosts);
        return new Map([...stored].filter(([host]) => wanted.has(host)));
      },
      async set(host, facts) {
        stored.set(host, facts);
      },
      async delete(hosts) {
        for (const host of hosts) stored.delete(host);
      },
      async close() {},
    };
  },
});
