import type { CallbackPlugin, Catalog } from 'fettle/plugin';

export default {
  default: () => import('./default.ts'),
  minimal: () => import('./minimal.ts'),
  oneline: () => import('./oneline.ts'),
} satisfies Catalog<CallbackPlugin>;
