import type { BecomePlugin, Catalog } from 'fettle/internal';

export default {
  sudo: () => import('./sudo.ts'),
  runas: () => import('./runas.ts'),
  su: () => import('./su.ts'),
  'ansible.netcommon.enable': () => import('./enable.ts'),
  'community.general.doas': () => import('./doas.ts'),
  'community.general.dzdo': () => import('./dzdo.ts'),
  'community.general.sudosu': () => import('./sudosu.ts'),
} satisfies Catalog<BecomePlugin>;
