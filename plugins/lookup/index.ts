import type { Catalog, LookupPlugin } from 'fettle/internal';
import { fileOf } from '../shared/catalog-files.ts';

const file = fileOf<LookupPlugin>();

export default {
  ...file('dict indexed_items items list nested together', () => import('./lists.ts')),
  ...file('community.general.cartesian community.general.flattened', () => import('./lists.ts')),
  ...file('file fileglob unvault', () => import('./files.ts')),
  ...file('lines pipe', () => import('./commands.ts')),
  ...file('env varnames vars', () => import('./variables.ts')),
  'community.general.dependent': () => import('./dependent.ts'),
  'community.general.etcd': () => import('./etcd.ts'),
  config: () => import('./config.ts'),
  csvfile: () => import('./csvfile.ts'),
  first_found: () => import('./first-found.ts'),
  ini: () => import('./ini.ts'),
  inventory_hostnames: () => import('./inventory-hostnames.ts'),
  password: () => import('./password.ts'),
  random_choice: () => import('./random-choice.ts'),
  sequence: () => import('./sequence.ts'),
  subelements: () => import('./subelements.ts'),
  template: () => import('./template.ts'),
  url: () => import('./url.ts'),
} satisfies Catalog<LookupPlugin>;
