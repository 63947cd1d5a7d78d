// An id stands for a position: this section of that play, that entry of this list. It depends on nothing that a task
// says and on no variable, so it is the same in every run, outlasts edits further down, and tells no secret.

export const ROOT_ID = '00000000-0000-0000-0000-000000000000';

const MULTIPLIERS = [0x85ebca6b, 0xc2b2ae35, 0x27d4eb2f, 0x9e3779b1];

/** The id of what lies at `step` inside `parent`, as a UUID of version 8. It does without node:crypto, which loads slowly. */
export function idWithin(parent: string, step: string | number): string {
  const text = parent + step;
  const hex = MULTIPLIERS.map((multiplier) => hashWith(multiplier, text)).join('');
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20)}`;
}

function hashWith(multiplier: number, text: string): string {
  let hash = multiplier;
  for (let at = 0; at < text.length; at++) {
    hash = Math.imul(hash ^ text.charCodeAt(at), multiplier);
    hash ^= hash >>> 15;
  }
  hash = Math.imul(hash, multiplier);
  return hexOf(hash >>> 24) + hexOf(hash >>> 16) + hexOf(hash >>> 8) + hexOf(hash);
}

/** Several times quicker than `toString(16)`. */
const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));
const hexOf = (byte: number) => HEX[byte & 255] ?? '';
