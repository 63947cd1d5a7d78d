import type { CachePlugin, Catalog } from 'fettle/plugin';

export default {
  memory: () => import('./memory.ts'),
} satisfies Catalog<CachePlugin>;
