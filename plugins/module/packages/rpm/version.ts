import { partsOf } from '../shared/names.ts';

/** RPM's ordering of `[epoch:]version[-release]`. A release is compared only when both sides have one. */
export function compareRpmVersions(a: string, b: string): number {
  const [left, right] = [partsOf(a), partsOf(b)];
  const order = left.epoch - right.epoch || comparePart(left.version, right.version);
  return order || (left.release && right.release ? comparePart(left.release, right.release) : 0);
}

function comparePart(a: string, b: string): number {
  const [left = [], right = []] = [a, b].map((part) => part.match(/\d+|[a-z]+|[~^]/gi) ?? []);
  for (let i = 0; i < Math.max(left.length, right.length); i++) {
    const [mine = '', theirs = ''] = [left[i], right[i]];
    const order = rank(mine) - rank(theirs) || compareAlike(mine, theirs);
    if (order) return order;
  }
  return 0;
}

/** A tilde, then the end of the text, a caret, letters and numbers. */
const rank = (segment: string): number => [/^~/, /^$/, /^\^/, /^\D/, /^\d/].findIndex((kind) => kind.test(segment));

function compareAlike(a: string, b: string): number {
  if (/^\d/.test(a)) return Number(BigInt(a) - BigInt(b));
  return a < b ? -1 : Number(a > b);
}
