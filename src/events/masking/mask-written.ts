import { isPasswordName, writtenPasswords } from '../../secrets/password-names.ts';
import { type Dict, isDict, isList, type Value } from '../../values/value.ts';
import { MASK } from './masker.ts';
import { merged, replaceRanges } from './ranges.ts';

/**
 * A task or a command line is shown before a module has said which of its options are secret. So it loses whatever is
 * written like a password.
 */
export const withoutWrittenPasswords = (written: Dict): Dict =>
  new Map(
    Array.from(written, ([name, value]) => [name, isPasswordName(name) && isLiteral(value) ? MASK : shown(value)]),
  );

const isLiteral = (value: Value) => (typeof value === 'string' ? !value.includes('{{') : typeof value === 'number');

function shown(value: Value): Value {
  if (typeof value === 'string') return replaceRanges(value, merged(writtenPasswords(value)), () => MASK);
  if (isDict(value)) return withoutWrittenPasswords(value);
  return isList(value) ? value.map(shown) : value;
}
