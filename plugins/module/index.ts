import type { Catalog, ModulePlugin } from 'fettle/plugin';
import facts from './facts/index.ts';
import system from './system/index.ts';

const catalog: Catalog<ModulePlugin> = {
  ...facts,
  ...system,
};
export default catalog;
