import { partsOf } from '../shared/names.ts';

/** Debian's version ordering (deb-version(7)). Negative, zero or positive. */
export function compareDebVersions(a: string, b: string): number {
  const [left, right] = [partsOf(a), partsOf(b)];
  return (
    left.epoch - right.epoch || comparePart(left.version, right.version) || comparePart(left.release, right.release)
  );
}

/** A part is a series of pairs: text without digits, then a number. */
function comparePart(a: string, b: string): number {
  const [left, right] = [[...a.matchAll(/(\D*)(\d*)/g)], [...b.matchAll(/(\D*)(\d*)/g)]];
  for (let i = 0; i < Math.max(left.length, right.length); i++) {
    const [, leftText = '', leftNumber = ''] = left[i] ?? [];
    const [, rightText = '', rightNumber = ''] = right[i] ?? [];
    const order = compareWords(leftText, rightText) || Number(BigInt(leftNumber) - BigInt(rightNumber));
    if (order) return order;
  }
  return 0;
}

function compareWords(a: string, b: string): number {
  for (let i = 0; i < Math.max(a.length, b.length); i++) {
    const order = rank(a[i]) - rank(b[i]);
    if (order) return order;
  }
  return 0;
}

/** A tilde sorts before the end of the text, and letters before other signs. */
function rank(character: string | undefined): number {
  if (character === undefined) return 0;
  if (character === '~') return -1;
  return character.charCodeAt(0) + (/[a-z]/i.test(character) ? 0 : 256);
}
