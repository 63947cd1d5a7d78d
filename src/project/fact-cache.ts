import type { FactCache } from '../plugin/cache.ts';
import type { Project } from './project.ts';

/** The cache that the `fact_caching` setting names. */
export async function openFactCache(project: Project): Promise<FactCache> {
  const plugin = await project.plugins.require('cache', project.settings.factCaching);
  return plugin.open(project);
}
