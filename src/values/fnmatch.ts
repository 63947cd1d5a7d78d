import { memoize } from '../helpers/memoize.ts';
import { valueError } from './expect.ts';

const WILDCARD = /\*+|\?|\[(!?)(?<!\[(?=!))(.[^\]]*)\]|./gsu;
/** That of the longest path. V8 cannot compile one that is much longer. */
const LONGEST_PATTERN = 4096;
const SET_MEMBER = /(.)-(.)|./gsu;

/** Python's fnmatchcase: `*`, `?`, `[set]` and `[!set]`. Slashes and leading dots are ordinary, and nothing escapes. */
export function fnmatch(name: string, pattern: string): boolean {
  return wildcardRegExp(pattern).test(name);
}

export const hasWildcard = (pattern: string): boolean => /[*?[]/.test(pattern);

const wildcardRegExp = memoize((pattern: string): RegExp => {
  if (pattern.length > LONGEST_PATTERN)
    throw valueError(`a wildcard pattern has at most ${LONGEST_PATTERN} characters`);
  const runs = [''];
  for (const [piece, negated, members] of pattern.matchAll(WILDCARD)) {
    if (piece.startsWith('*')) runs.push('');
    else if (members) runs[runs.length - 1] += `[${negated ? '^' : ''}${members.replace(SET_MEMBER, setMember)}]`;
    else runs[runs.length - 1] += piece === '?' ? '.' : literal(piece);
  }
  const [first, ...middle] = runs;
  const last = middle.pop();
  // A run between two stars takes its first match and keeps it, so that many stars cannot backtrack exponentially.
  const between = middle.map((run, index) => `(?=(.*?${run}))\\${index + 1}`).join('');
  return new RegExp(`^${first}${between}${last === undefined ? '' : `.*${last}`}$`, 'su');
});

function setMember(member: string, from?: string, to?: string): string {
  if (from === undefined || to === undefined) return literal(member);
  return codeOf(from) <= codeOf(to) ? `${literal(from)}-${literal(to)}` : '';
}

const codeOf = (character: string) => character.codePointAt(0) ?? 0;
const literal = (character: string) => `\\u{${codeOf(character).toString(16)}}`;
