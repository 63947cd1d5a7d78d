import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { follows, writeAtomically } from 'fettle/internal';
import {
  type Controller,
  type Dict,
  dumpJson,
  type FactCache,
  FettleError,
  isDict,
  parseJson,
  type Value,
} from 'fettle/plugin';
import { entryName, readEntries, toEntry } from './entry.ts';

export interface Format {
  parse(text: string, path: string): Value;
  write(entry: Dict): string;
}

/** Since 2.19, Ansible wraps a host's facts and marks the file's name. Before, the file held the bare facts. */
interface Form {
  name(host: string): string;
  write(facts: Dict): Dict;
  /** Gives the wrapped entry. */
  read(stored: Value): Value;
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
  const safe = (host: string) => host.replaceAll('/', '%2F');
  const wrapped: Form = { name: (host) => prefix + entryName(safe(host)), write: toEntry, read: (entry) => entry };
  const bare: Form = {
    name: (host) => prefix + safe(host),
    write: (facts) => parseJson(dumpJson(facts, { lenient: true })) as Dict,
    read: (facts) => (isDict(facts) ? toEntry(facts) : null),
  };
  const isOld = follows(settings, 'bareCacheFiles');
  // ansible-runner, which sets this variable, reads and writes the old form whatever the version.
  const written = isOld ? [bare] : config.env.AWX_ISOLATED_DATA_DIR ? [wrapped, bare] : [wrapped];
  const known = [...new Set([...written, wrapped])];

  /** The newest of the host's files. */
  const read = (host: string): Value | undefined => {
    const files = known.flatMap((form) => {
      const path = join(folder, form.name(host));
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats?.isFile() ? [{ form, path, time: stats.mtimeMs }] : [];
    });
    const [newest] = files.sort((a, b) => b.time - a.time);
    if (!newest || (timeout > 0 && Date.now() - newest.time > timeout * 1000)) return undefined;
    return newest.form.read(format.parse(readFileSync(newest.path, 'utf8'), newest.path));
  };

  return {
    async get(hosts) {
      const present = new Set(readdirSync(folder));
      const cached = hosts.filter((host) => known.some((form) => present.has(form.name(host))));
      return readEntries(cached, read, report);
    },
    async set(host, facts) {
      for (const form of written) writeAtomically(join(folder, form.name(host)), format.write(form.write(facts)));
    },
    async delete(hosts) {
      for (const host of hosts) for (const form of known) rmSync(join(folder, form.name(host)), { force: true });
    },
    async close() {},
  };
}
