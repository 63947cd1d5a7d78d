import { type Catalog, type StrategyPlugin, sharingFile } from 'fettle/internal';

const catalog: Catalog<StrategyPlugin> = {
  ...sharingFile(['linear', 'debug'], () => import('./lockstep.ts')),
  ...sharingFile(['free', 'host_pinned'], () => import('./independent.ts')),
};
export default catalog;
