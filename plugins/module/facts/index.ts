import type { Catalog, ModulePlugin } from 'fettle/plugin';

export default {
  gather_facts: () => import('./gather-facts.ts'),
  setup: () => import('./setup.ts'),
} satisfies Catalog<ModulePlugin>;
