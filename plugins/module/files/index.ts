import type { Catalog, ModulePlugin } from 'fettle/internal';

export default {
  'ansible.posix.synchronize': () => import('./synchronize/index.ts'),
  assemble: () => import('./assemble.ts'),
  blockinfile: () => import('./editors/blockinfile.ts'),
  'community.general.archive': () => import('./archive/index.ts'),
  'community.general.ini_file': () => import('./editors/ini-file.ts'),
  copy: () => import('./copy/index.ts'),
  fetch: () => import('./fetch.ts'),
  file: () => import('./file/index.ts'),
  find: () => import('./find/index.ts'),
  lineinfile: () => import('./editors/lineinfile.ts'),
  replace: () => import('./editors/replace.ts'),
  slurp: () => import('./slurp.ts'),
  stat: () => import('./stat.ts'),
  tempfile: () => import('./tempfile.ts'),
  template: () => import('./template.ts'),
  unarchive: () => import('./unarchive/index.ts'),
  'ansible.windows.win_copy': () => import('./windows/win-copy.ts'),
  'ansible.windows.win_template': () => import('./windows/win-template.ts'),
} satisfies Catalog<ModulePlugin>;
