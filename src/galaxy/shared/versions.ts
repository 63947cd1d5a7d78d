import { compareText } from '../../text/strings.ts';
import { galaxyError } from './workshop.ts';

const SEMANTIC = /^\d+\.\d+\.\d+(?:-[\da-z.-]+)?(?:\+[\da-z.-]+)?$/i;
const CONDITION = /^(==?|!=|>=?|<=?)?\s*(\*|v?\d[\w.+-]*)$/;

export const isSemantic = (version: string): boolean => SEMANTIC.test(version);
export const isPrerelease = (version: string): boolean => /^[^+]*-/.test(version);

/** Semantic versioning's order, which also takes a leading v and any count of numbers. */
export function compareVersions(a: string, b: string): number {
  const [left, right] = [parts(a), parts(b)];
  const release = compareParts(left.release, right.release, '0');
  if (release !== 0) return release;
  if (left.pre.length === 0 || right.pre.length === 0) return right.pre.length - left.pre.length;
  return compareParts(left.pre, right.pre);
}

/** Whether a version is within a range such as `>=1.2,!=1.5.0,<2`. An unknown version, `*`, is within all. */
export function satisfies(version: string, range: string): boolean {
  return conditionsOf(range).every(({ operator, bound }) => {
    if (bound === '*' || version === '*') return true;
    const order = compareVersions(version, bound);
    if (operator === '!=') return order !== 0;
    return operator.includes(order === 0 ? '=' : order < 0 ? '<' : '>');
  });
}

export const isPinned = (range: string): boolean =>
  conditionsOf(range).some(({ operator, bound }) => operator.startsWith('=') && bound !== '*');

function conditionsOf(range: string) {
  return range.split(',').map((condition) => {
    const [, operator = '=', bound] = CONDITION.exec(condition.trim()) ?? [];
    if (bound !== undefined) return { operator, bound };
    throw galaxyError('bad-version', `"${range}" is not a version or a range`, 'write 1.2.3, or >=1.2.0,<2.0.0');
  });
}

function parts(version: string) {
  const [, release = '', pre] = /^v?([^-+]*)(?:-([^+]*))?/.exec(version) ?? [];
  return { release: release.split('.'), pre: pre?.split('.') ?? [] };
}

function compareParts(a: string[], b: string[], padding?: string): number {
  for (let i = 0; i < Math.max(a.length, b.length); i++) {
    const [left, right] = [a[i] ?? padding, b[i] ?? padding];
    if (left === undefined || right === undefined) return a.length - b.length;
    const [isNumber, otherIsNumber] = [/^\d+$/.test(left), /^\d+$/.test(right)];
    if (isNumber !== otherIsNumber) return isNumber ? -1 : 1;
    const order = isNumber ? Number(left) - Number(right) : compareText(left, right);
    if (order !== 0) return order;
  }
  return 0;
}
