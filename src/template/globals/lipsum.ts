import { checkItems } from '../../diagnostics/template-limits.ts';
import { capitalize } from '../../text/casing.ts';
import { isTruthy } from '../../values/compare.ts';
import { expectInt } from '../../values/expect.ts';
import type { Keywords, List } from '../../values/value.ts';
import { bindArguments, optional } from '../model/parameters.ts';

const WORDS = 'lorem ipsum dolor sit amet consectetur adipiscing elit sed do eiusmod tempor incididunt ut labore';

const PARAMETERS = {
  n: optional(expectInt, 5),
  html: optional(isTruthy, true),
  min: optional(expectInt, 20),
  max: optional(expectInt, 100),
};

/** Filler text. Jinja2's is random; this is the same each time, so a file that holds it does not keep changing. */
export function loremIpsum(args: List, keywords: Keywords): string {
  const { n, html, min } = bindArguments(PARAMETERS, args, keywords);
  checkItems(Math.max(n, min, n * min));
  const words = WORDS.split(' ');
  const paragraph = `${capitalize(Array.from({ length: min }, (_, index) => words[index % words.length]).join(' '))}.`;
  return Array.from({ length: n }, () => (html ? `<p>${paragraph}</p>` : paragraph)).join(html ? '\n' : '\n\n');
}
