import type { Catalog, ModulePlugin } from 'fettle/internal';

export default {
  'ansible.netcommon.cli_command': () => import('./cli-command.ts'),
  'ansible.netcommon.cli_config': () => import('./cli-config.ts'),
  'ansible.netcommon.net_get': () => import('./net-get.ts'),
  'ansible.netcommon.net_put': () => import('./net-put.ts'),
} satisfies Catalog<ModulePlugin>;
