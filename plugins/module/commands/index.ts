import type { Catalog, ModulePlugin } from 'fettle/internal';

export default {
  command: () => import('./command.ts'),
  ping: () => import('./ping.ts'),
  raw: () => import('./raw.ts'),
  reboot: () => import('./reboot.ts'),
  script: () => import('./script.ts'),
  shell: () => import('./shell.ts'),
  wait_for_connection: () => import('./wait-for-connection.ts'),
  'community.general.shutdown': () => import('./shutdown.ts'),
} satisfies Catalog<ModulePlugin>;
