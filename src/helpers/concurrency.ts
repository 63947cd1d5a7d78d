/** Like `Promise.all` over `map`, with at most `limit` calls under way. After a failure no more are started. */
export async function mapConcurrently<Item, Result>(
  items: readonly Item[],
  limit: number,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const queue = (function* () {
    yield* items.entries();
  })();
  const drain = async () => {
    // A worker that throws closes the generator for all.
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: Math.min(limit, items.length) }, drain));
  return results;
}
