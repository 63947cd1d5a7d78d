import type { Catalog, ModulePlugin } from 'fettle/internal';
import commands from './commands/index.ts';
import devices from './devices/index.ts';
import facts from './facts/index.ts';
import files from './files/index.ts';
import network from './network/index.ts';
import packages from './packages/index.ts';
import system from './system/index.ts';

const catalog: Catalog<ModulePlugin> = {
  ...commands,
  ...devices,
  ...facts,
  ...files,
  ...network,
  ...packages,
  ...system,
};
export default catalog;
