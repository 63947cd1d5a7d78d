import type { CachePlugin, Catalog } from 'fettle/internal';

export default {
  jsonfile: () => import('./jsonfile.ts'),
  memory: () => import('./memory.ts'),
  'community.general.memcached': () => import('./memcached.ts'),
  'community.general.redis': () => import('./redis.ts'),
  'community.general.yaml': () => import('./yaml.ts'),
} satisfies Catalog<CachePlugin>;
