import type { Catalog, ShellPlugin } from 'fettle/internal';

export default {
  sh: () => import('./sh.ts'),
  powershell: () => import('./powershell.ts'),
  cmd: () => import('./cmd.ts'),
  'ansible.posix.csh': () => import('./csh.ts'),
  'ansible.posix.fish': () => import('./sh.ts'),
} satisfies Catalog<ShellPlugin>;
