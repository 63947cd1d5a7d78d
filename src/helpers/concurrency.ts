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

/** A lookup or filter that is still at work is left behind. */
export function unlessAborted<T>(waiting: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return waiting;
  return new Promise((resolve, reject) => {
    const stop = () => reject(signal.reason);
    signal.addEventListener('abort', stop);
    if (signal.aborted) stop();
    waiting.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop));
  });
}
