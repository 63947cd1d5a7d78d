import { fnv1a } from '../helpers/fnv.ts';

/** Goes by the name alone, so a host stays in its slice whatever else the inventory holds. */
export function isInSlice(name: string, { index, count }: { index: number; count: number }): boolean {
  // The hash's low bits are poorly mixed, hence the final shuffle.
  let hash = fnv1a(name);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return ((hash ^ (hash >>> 13)) >>> 0) % count === index - 1;
}
