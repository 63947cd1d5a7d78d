import { type Catalog, type ModulePlugin, withTraits } from 'fettle/internal';

export default {
  command: withTraits(() => import('./command.ts'), { freeForm: 'command-line' }),
  ping: () => import('./ping.ts'),
  raw: withTraits(() => import('./raw.ts'), { freeForm: 'command-line' }),
  reboot: () => import('./reboot.ts'),
  script: withTraits(() => import('./script.ts'), { freeForm: 'command-line' }),
  shell: withTraits(() => import('./shell.ts'), { freeForm: 'command-line', serves: 'command-lines' }),
  wait_for_connection: () => import('./wait-for-connection.ts'),
  'community.general.shutdown': () => import('./shutdown.ts'),
} satisfies Catalog<ModulePlugin>;
