import type { Catalog, ModulePlugin } from 'fettle/internal';

export default {
  get_url: () => import('./get-url.ts'),
  git: () => import('./git.ts'),
  uri: () => import('./uri.ts'),
  wait_for: () => import('./wait-for.ts'),
} satisfies Catalog<ModulePlugin>;
