import type { Catalog, ModulePlugin } from 'fettle/plugin';

export default {
  blockinfile: () => import('./editors/blockinfile.ts'),
  copy: () => import('./copy/index.ts'),
  file: () => import('./file/index.ts'),
  lineinfile: () => import('./editors/lineinfile.ts'),
  replace: () => import('./editors/replace.ts'),
  slurp: () => import('./slurp.ts'),
  stat: () => import('./stat.ts'),
  tempfile: () => import('./tempfile.ts'),
  template: () => import('./template.ts'),
} satisfies Catalog<ModulePlugin>;
