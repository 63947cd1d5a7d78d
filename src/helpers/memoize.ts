const MOST_REMEMBERED = 2000;

/** Remembers what `compute` gave for recent keys. */
export function memoize<Key, Result extends object>(compute: (key: Key) => Result): (key: Key) => Result {
  const known = new Map<Key, Result>();
  return (key) => {
    let result = known.get(key);
    if (result === undefined) {
      if (known.size >= MOST_REMEMBERED) known.clear();
      result = compute(key);
      known.set(key, result);
    }
    return result;
  };
}

/** Map.getOrInsertComputed, which Node 20 lacks. */
export function getOrAdd<Key, Item>(
  known: { get(key: Key): Item | undefined; set(key: Key, item: Item): unknown },
  key: Key,
  make: () => NoInfer<Item>,
): Item {
  const item = known.get(key) ?? make();
  known.set(key, item);
  return item;
}
