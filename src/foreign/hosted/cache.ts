import { FettleError } from '../../diagnostics/diagnostic.ts';
import type { PluginFile } from '../../loader/plugin-files.ts';
import type { CachePlugin } from '../../plugin/cache.ts';
import type { Dict, Value } from '../../values/value.ts';
import { PythonError } from '../plugin-failure.ts';
import type { ForeignProject } from '../project.ts';
import { describePlugin, hostPlugin } from './ansible.ts';

export async function loadPythonCache(project: ForeignProject, file: PluginFile): Promise<CachePlugin> {
  const loaded = await hostPlugin(project, 'cache', file);
  return {
    doc: `The Python cache ${file.path}.`,
    async open() {
      const worker = await loaded.fork();
      const call = (name: string, ...args: Value[]) => worker.call(`fettle_cache.${name}`, args);
      await call('connect', describePlugin('cache', file)).catch((error) => {
        worker.close();
        throw error instanceof PythonError ? new FettleError({ ...error.diagnostic, code: 'cache-settings' }) : error;
      });
      return {
        get: async (hosts) => (await call('get', [...hosts])) as Map<string, Dict>,
        set: async (host, facts) => void (await call('put', host, facts)),
        delete: async (hosts) => void (await call('delete', [...hosts])),
        // Calls are served in order, so this one waits for the writes.
        close: async () => void (await call('get', []).finally(() => worker.close())),
      };
    },
  };
}
