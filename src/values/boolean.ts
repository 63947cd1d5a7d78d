import { Float, type Value } from './value.ts';

const TRUE_WORDS = new Set(['y', 'yes', 'on', '1', 'true', 't']);
const FALSE_WORDS = new Set(['n', 'no', 'off', '0', 'false', 'f']);

/** The yes or no that an option, keyword or setting means; undefined when it is neither. */
export function parseBoolean(value: Value): boolean | undefined {
  if (typeof value === 'boolean') return value;
  const scalar = value instanceof Float ? value.value : value;
  if (typeof scalar !== 'string' && typeof scalar !== 'number') return undefined;
  const word = String(scalar).trim().toLowerCase();
  return TRUE_WORDS.has(word) ? true : FALSE_WORDS.has(word) ? false : undefined;
}
