import { type Catalog, type ModulePlugin, withTraits } from 'fettle/internal';

export default {
  get_url: () => import('./get-url.ts'),
  git: withTraits(() => import('./git.ts'), { serves: 'checkout' }),
  uri: () => import('./uri.ts'),
  wait_for: () => import('./wait-for.ts'),
} satisfies Catalog<ModulePlugin>;
