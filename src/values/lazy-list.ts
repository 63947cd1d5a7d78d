import type { List, Value } from './value.ts';

/** A list that is made when it is first used in any way. */
export function listOnDemand(make: () => Iterable<Value>): List {
  const items: List = [];
  let pending: typeof make | undefined = make;
  const fill = () => {
    if (pending) for (const item of pending()) items.push(item);
    pending = undefined;
    return items;
  };
  return new Proxy(items, {
    get: (_, key) => Reflect.get(fill(), key),
    has: (_, key) => Reflect.has(fill(), key),
    ownKeys: () => Reflect.ownKeys(fill()),
    getOwnPropertyDescriptor: (_, key) => Reflect.getOwnPropertyDescriptor(fill(), key),
  });
}
