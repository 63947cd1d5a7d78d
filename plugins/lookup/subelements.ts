import { parseBoolean, toList, tuple } from 'fettle/internal';
import {
  type Dict,
  defineLookup,
  expectDict,
  expectString,
  isDict,
  isList,
  isTruthy,
  type List,
  repr,
  type Value,
  valueError,
} from 'fettle/plugin';

/** The list at `path`, and a copy of `item` without it. Undefined when the path leads nowhere. */
function takeList(item: Dict, [key = '', ...deeper]: string[]): { rest: Dict; list: List } | undefined {
  const value = item.get(key);
  if (value === undefined) return undefined;
  const rest = new Map(item);
  if (deeper.length > 0) {
    const inner = isDict(value) ? takeList(value, deeper) : undefined;
    return inner && { rest: rest.set(key, inner.rest), list: inner.list };
  }
  if (!isList(value)) throw valueError(`the key '${key}' must hold a list, not ${repr(value)}`);
  rest.delete(key);
  return { rest, list: value };
}

/** The registered result of a task that did not run. */
const wasSkipped = (item: Value) => isDict(item) && isTruthy(item.get('skipped') ?? false);

export default defineLookup({
  doc: 'Pairs each dict of a list with each item of a list inside it.',
  readsAhead: true,
  run([source, key, flags = new Map(), extra], _, { keywords }) {
    if (source === undefined || key === undefined || extra !== undefined || !(isList(source) || isDict(source))) {
      throw valueError(
        'it takes a list or dict of dicts, the key of a list inside them, and optionally a dict of flags',
      );
    }
    const skipMissing = parseBoolean(expectDict(flags).get('skip_missing') ?? keywords.get('skip_missing') ?? false);
    const items = wasSkipped(source) ? [] : isDict(source) ? [...source.values()] : toList(source);
    return items.flatMap((item) => {
      if (wasSkipped(item)) return [];
      const found = takeList(expectDict(item), expectString(key).split('.'));
      if (found || skipMissing) return found?.list.map((element) => tuple([found.rest, element])) ?? [];
      throw valueError(`an item has no key ${repr(key)}`, 'add the term {skip_missing: true} to pass over such items');
    });
  },
});
