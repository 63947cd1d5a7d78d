import type { Settings } from '../config/settings.ts';
import type { Dict } from '../values/value.ts';
import type { Layer } from './layer.ts';
import { mergeDeeply } from './scope.ts';

/** All the layers' variables in one dict, with their templates as they are. Later layers win. */
export function flattenLayers(layers: readonly Layer[], hashBehaviour: Settings['hashBehaviour']): Dict {
  if (hashBehaviour === 'merge') return layers.reduce<Dict>((weak, { values }) => mergeDeeply(weak, values), new Map());
  const flat: Dict = new Map();
  for (const { values } of layers) for (const [name, value] of values) flat.set(name, value);
  return flat;
}
