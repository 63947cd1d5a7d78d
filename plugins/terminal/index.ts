import type { Catalog, TerminalPlugin } from 'fettle/internal';

export default {
  generic: () => import('./generic.ts'),
  'frr.frr.frr': () => import('./frr.ts'),
} satisfies Catalog<TerminalPlugin>;
