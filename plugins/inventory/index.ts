import { type Catalog, type InventoryPlugin, sharingFile } from 'fettle/internal';

export default {
  ...sharingFile<InventoryPlugin>(['host_list', 'advanced_host_list'], () => import('./host-list.ts')),
  auto: () => import('./auto.ts'),
  constructed: () => import('./constructed.ts'),
  generator: () => import('./generator.ts'),
  ini: () => import('./ini.ts'),
  script: () => import('./script.ts'),
  toml: () => import('./toml.ts'),
  yaml: () => import('./yaml.ts'),
} satisfies Catalog<InventoryPlugin>;
