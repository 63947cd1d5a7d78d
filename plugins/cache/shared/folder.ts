import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from 'fettle/internal';
import { type Controller, type Dict, type FactCache, FettleError, type Value } from 'fettle/plugin';
import { entryName, readEntries, toEntry } from './entry.ts';

export interface Format {
  parse(text: string, path: string): Value;
  write(entry: Dict): string;
}

/** A cache with one file for each host. */
export function openFolderCache({ settings, report }: Controller, format: Format): FactCache {
  const { config, factCachingPrefix: prefix = '', factCachingTimeout: timeout } = settings;
  const source = { env: ['ANSIBLE_CACHE_PLUGIN_CONNECTION'], ini: ['defaults.fact_caching_connection'] };
  const given = config.origins.get('factCachingConnection')?.from === 'flag' && settings.factCachingConnection;
  const folder = given ? config.path(given) : config.read({ type: 'path', ...source });
  if (!folder) {
    const summary = `the ${settings.factCaching} cache needs a folder`;
    throw new FettleError({ code: 'cache-settings', summary, hint: 'name one in fact_caching_connection' });
  }
  mkdirSync(folder, { recursive: true });
  const fileName = (host: string) => prefix + entryName(host.replaceAll('/', '%2F'));
  const pathOf = (host: string) => join(folder, fileName(host));

  function read(host: string): Value | undefined {
    const path = pathOf(host);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats || (timeout > 0 && Date.now() - stats.mtimeMs > timeout * 1000)) return undefined;
    return format.parse(readFileSync(path, 'utf8'), path);
  }

  return {
    async get(hosts) {
      const present = new Set(readdirSync(folder));
      const cached = hosts.filter((host) => present.has(fileName(host)));
      return readEntries(cached, read, report);
    },
    async set(host, facts) {
      writeAtomically(pathOf(host), format.write(toEntry(facts)));
    },
    async delete(hosts) {
      for (const host of hosts) rmSync(pathOf(host), { force: true });
    },
    async close() {},
  };
}
