import type { Catalog, ModulePlugin } from 'fettle/internal';

export default {
  gather_facts: () => import('./gather-facts.ts'),
  mount_facts: () => import('./mount-facts.ts'),
  setup: () => import('./setup.ts'),
} satisfies Catalog<ModulePlugin>;
