// A `set_fact` loop that adds to a list gives a longer one each time. Looking through all of each would take time by
// the square of its length, so a large result is remembered, and of the next only what is new is looked at.
import { spliceOf } from '../../values/change.ts';
import { LazyDict } from '../../values/lazy-dict.ts';
import { type Dict, isDict, isList, type List, Tuple, type Value } from '../../values/value.ts';
import { finalize, storable } from './finalize.ts';
import { isLazyList, needsRendering } from './lazy.ts';

const SMALLEST_REMEMBERED = 32;

const results = new WeakSet<List | Dict>();

/** Whether a template gave this very list or dict, so that nothing in it needs rendering or finalizing. */
export const isLargeResult = (container: List | Dict): boolean => isLarge(container) && results.has(container);

function isLarge(value: Value): value is List | Dict {
  if (isList(value)) return value.length >= SMALLEST_REMEMBERED && !(value instanceof Tuple) && !isLazyList(value);
  return isDict(value) && !(value instanceof LazyDict) && value.size >= SMALLEST_REMEMBERED;
}

/** `finalize`, for a template's result. `earlier` is a large result that the template read, and may have built on. */
export function finalizeResult(value: Value, earlier: List | Dict | undefined): Value | undefined {
  if (!isLarge(value)) return finalize(value, storable);
  if (results.has(value)) return value;
  const { whole, added } = isList(value) ? finalizeList(value, earlier) : finalizeDict(value, earlier);
  if (!needsRendering(added)) results.add(whole);
  return whole;
}

function finalizeList(list: List, earlier: List | Dict | undefined) {
  const { head, middle, tail } = isList(earlier) ? spliceOf(earlier, list) : { head: 0, middle: list, tail: 0 };
  const added = finalize(middle, storable) as List;
  return { added, whole: added === middle ? list : list.slice(0, head).concat(added, list.slice(list.length - tail)) };
}

function finalizeDict(dict: Dict, earlier: List | Dict | undefined) {
  const fresh = isDict(earlier) ? entriesNotIn(earlier, dict) : dict;
  const added = finalize(fresh, storable) as Dict;
  if (added === fresh) return { added, whole: dict };
  const whole = new Map(dict);
  for (const key of fresh.keys()) {
    const item = added.get(key);
    if (item === undefined) whole.delete(key);
    else whole.set(key, item);
  }
  return { added, whole };
}

function entriesNotIn(earlier: Dict, dict: Dict): Dict {
  const [keys, items] = [[...dict.keys()], [...dict.values()]];
  const [oldKeys, oldItems] = [[...earlier.keys()], [...earlier.values()]];
  const fresh: Dict = new Map();
  for (let at = 0; at < keys.length; at++) {
    if (keys[at] !== oldKeys[at] || items[at] !== oldItems[at]) fresh.set(keys[at] ?? null, items[at] ?? null);
  }
  return fresh;
}
