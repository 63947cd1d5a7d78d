import { FettleError } from '../diagnostics/diagnostic.ts';
import type { FactCache } from '../plugin/cache.ts';
import type { Project } from './project.ts';

const UNUSABLE = ['unknown-cache', 'python-plugin', 'bad-plugin', 'cache-settings'];

/** The cache that the `fact_caching` setting names. As in Ansible, memory stands in for one that is set up wrongly. */
export async function openFactCache(project: Project): Promise<FactCache> {
  const open = async (name: string) => (await project.plugins.require('cache', name)).open(project);
  return open(project.settings.factCaching).catch((error) => {
    if (!(error instanceof FettleError && UNUSABLE.includes(error.code))) throw error;
    project.report({ ...error.diagnostic, severity: 'warning', summary: `facts are not cached: ${error.message}` });
    return open('ansible.builtin.memory');
  });
}
