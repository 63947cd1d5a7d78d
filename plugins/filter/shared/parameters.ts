import { type Convert, didYouMean, parseInteger } from 'fettle/internal';
import { bytesToText, type CallContext, expectInt, repr, str, type Value, valueError } from 'fettle/plugin';

/** Accepts only the listed words. */
export function oneOf<const Word extends string>(...words: Word[]): Convert<Word> {
  return (value) => {
    const word = words.find((known) => known === value);
    if (word !== undefined) return word;
    throw valueError(`${repr(value)} is not one of ${words.join(', ')}`, didYouMean(str(value), words));
  };
}

/** Accepts only the table's keys, and gives what the table holds for one. */
export function entryOf<Entry>(table: Readonly<Record<string, Entry>>): Convert<Entry> {
  return (value) => table[oneOf(...Object.keys(table))(str(value))] as Entry;
}

/** Any value as text. Unlike `str`, it decodes bytes. */
export const textOf = (value: Value): string => (value instanceof Uint8Array ? bytesToText(value) : str(value));

/** An integer, which may be written as text. */
export const wholeNumber = (value: Value): number =>
  expectInt(typeof value === 'string' ? (parseInteger(value) ?? value) : value);

/** Some of Ansible's filters take any keyword and do nothing with it, so roles pass ones that must not fail here. */
export function warnOfIgnored(names: Iterable<string>, context: CallContext): void {
  for (const name of names) context.warn('ignored-argument', `the argument '${name}' has no effect on this filter`);
}
