import type { Catalog, ModulePlugin } from 'fettle/internal';

export default {
  'ansible.netcommon.cli_command': () => import('./cli-command.ts'),
  'ansible.netcommon.cli_config': () => import('./cli-config.ts'),
} satisfies Catalog<ModulePlugin>;
