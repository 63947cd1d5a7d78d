import type { Keywords } from 'fettle/plugin';

/** Splits `a key file=app.ini default=two words` at the options. Quotes are ordinary characters. */
export function splitInlineOptions(term: string): { subject: string; options: Keywords } {
  const [subject = '', ...pairs] = term.split(/\s+(\w+)=/);
  const names = pairs.filter((_, index) => index % 2 === 0);
  return { subject, options: new Map(names.map((name, index) => [name, pairs[2 * index + 1] ?? ''])) };
}
