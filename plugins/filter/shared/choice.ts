import { type Convert, didYouMean } from 'fettle/internal';
import { repr, str, valueError } from 'fettle/plugin';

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
