import type { Span } from '../diagnostics/diagnostic.ts';
import type { Dict, List, Value } from './value.ts';

/** Where a loaded list or dict, and each of its entries, was written. A list's keys are its indexes. */
export interface Positions {
  readonly span: Span;
  keySpan(key: Value): Span | undefined;
  valueSpan(key: Value): Span | undefined;
}

const positions = new WeakMap<List | Dict, Positions>();

export function setPositions(container: List | Dict, where: Positions): void {
  positions.set(container, where);
}

export function positionsOf(container: List | Dict): Positions | undefined {
  return positions.get(container);
}

/** Gives a dict that was made from `original`, under the same keys, its positions. */
export function placedLike(original: Dict, made: Dict): Dict {
  const where = positions.get(original);
  if (where) positions.set(made, where);
  return made;
}
