import type { Catalog, ModulePlugin } from 'fettle/plugin';

export default {} satisfies Catalog<ModulePlugin>;
