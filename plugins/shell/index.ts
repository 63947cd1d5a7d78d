import type { Catalog, ShellPlugin } from 'fettle/plugin';

export default {
  sh: () => import('./sh.ts'),
  'ansible.posix.csh': () => import('./csh.ts'),
  'ansible.posix.fish': () => import('./sh.ts'),
} satisfies Catalog<ShellPlugin>;
