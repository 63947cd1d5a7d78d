import type { Catalog, ModulePlugin } from 'fettle/plugin';
import commands from './commands/index.ts';
import facts from './facts/index.ts';
import system from './system/index.ts';

const catalog: Catalog<ModulePlugin> = {
  ...commands,
  ...facts,
  ...system,
};
export default catalog;
