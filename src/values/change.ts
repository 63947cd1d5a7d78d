// How a value differs from an earlier version of itself, in about the memory of what was added.
import { type Dict, isDict, isList, type List, Tuple, type Value } from './value.ts';

/** How many items or characters stay at each end, and what stands between them. */
interface Splice<Middle> {
  readonly head: number;
  readonly tail: number;
  readonly middle: Middle;
}

export type Change =
  | { readonly whole: Value }
  | { readonly text: Splice<string> }
  | { readonly items: Splice<List> }
  | { readonly keys: Splice<List>; readonly values: Splice<List>; readonly inner: ReadonlyMap<Value, Change> };

const isPlainList = (value: Value): value is List => isList(value) && !(value instanceof Tuple);

/** Parts are compared by identity: a value that was derived from another shares what it kept. */
export function changeBetween(old: Value, value: Value): Change {
  if (old === value) return { whole: value };
  if (typeof old === 'string' && typeof value === 'string') {
    const splice = spliceOf(old, value);
    // A slice would keep all of its string alive.
    return { text: { ...splice, middle: structuredClone(splice.middle) } };
  }
  if (isPlainList(old) && isPlainList(value)) return { items: spliceOf(old, value) };
  return isDict(old) && isDict(value) ? dictChange(old, value) : { whole: value };
}

function dictChange(old: Dict, dict: Dict): Change {
  const names = [...dict.keys()];
  const keys = spliceOf([...old.keys()], names);
  const [before, after] = [[...old.values()], [...dict.values()]];
  const end = after.length - keys.tail;
  const inner = new Map<Value, Change>();
  for (let at = 0; at < after.length; at++) {
    if (at >= keys.head && at < end) continue;
    const earlier = before[at < end ? at : at - after.length + before.length] ?? null;
    if (earlier !== after[at]) inner.set(names[at] ?? null, changeBetween(earlier, after[at] ?? null));
  }
  return { keys, values: { ...keys, middle: after.slice(keys.head, end) }, inner };
}

export function spliceOf<Sequence extends string | List>(old: Sequence, now: Sequence): Splice<Sequence> {
  const shortest = Math.min(old.length, now.length);
  // Comparing whole strings is much quicker than comparing their characters.
  let head = typeof now === 'string' && now.slice(0, old.length) === old ? old.length : 0;
  while (head < shortest && old[head] === now[head]) head++;
  let tail = 0;
  while (head + tail < shortest && old[old.length - 1 - tail] === now[now.length - 1 - tail]) tail++;
  return { head, tail, middle: now.slice(head, now.length - tail) as Sequence };
}

/** How many items and characters a change takes over from the old value. */
export function sharedBy(change: Change): number {
  if ('whole' in change) return 0;
  const { head, tail } = 'text' in change ? change.text : 'items' in change ? change.items : change.keys;
  return 'inner' in change
    ? [...change.inner.values()].reduce((sum, inner) => sum + sharedBy(inner), head + tail)
    : head + tail;
}

/** `old` must equal the value that the change was made from. */
export function applyChange(old: Value, change: Change): Value {
  if ('whole' in change) return change.whole;
  if ('items' in change) return spliced(old as List, change.items);
  if ('text' in change) {
    const [text, { head, middle, tail }] = [old as string, change.text];
    return text.slice(0, head) + middle + text.slice(text.length - tail);
  }
  const values = spliced([...(old as Dict).values()], change.values);
  const dict: Dict = new Map(spliced([...(old as Dict).keys()], change.keys).map((key, i) => [key, values[i] ?? null]));
  for (const [key, inner] of change.inner) dict.set(key, applyChange(dict.get(key) ?? null, inner));
  return dict;
}

const spliced = (list: List, { head, middle, tail }: Splice<List>): List =>
  list.slice(0, head).concat(middle, list.slice(list.length - tail));
