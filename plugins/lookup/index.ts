import type { Catalog, LookupPlugin } from 'fettle/plugin';

export default {} satisfies Catalog<LookupPlugin>;
