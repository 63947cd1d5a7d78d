const MOST_REMEMBERED = 2000;

/** Remembers what `compute` gave for recent keys. */
export function memoize<Key, Result extends object>(compute: (key: Key) => Result): (key: Key) => Result {
  const known = new Map<Key, Result>();
  return (key) =>
    getOrAdd(known, key, () => {
      if (known.size >= MOST_REMEMBERED) known.clear();
      return compute(key);
    });
}

/** Map.getOrInsertComputed, which Node 20 lacks. */
export function getOrAdd<Key, Item>(
  known: { get(key: Key): Item | undefined; set(key: Key, item: Item): unknown },
  key: Key,
  make: () => NoInfer<Item>,
): Item {
  let item = known.get(key);
  if (item === undefined) {
    item = make();
    known.set(key, item);
  }
  return item;
}
