import type { Catalog, VarsPlugin } from 'fettle/internal';

export default {
  host_group_vars: () => import('./host-group-vars.ts'),
} satisfies Catalog<VarsPlugin>;
