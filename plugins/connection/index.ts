import type { Catalog, ConnectionPlugin } from 'fettle/plugin';

export default {
  local: () => import('./local.ts'),
} satisfies Catalog<ConnectionPlugin>;
