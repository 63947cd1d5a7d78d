import { SIMPLE_ESCAPES } from '../../text/escapes.ts';
import { type Found, type ParsedPattern, regexError } from './syntax.ts';

const TEMPLATE_PIECE = /\\(?:g<([^>]*)>|(0[0-7]{0,2}|[0-3][0-7]{2})|(\d\d?)|(.?))|[^\\]+/gs;

/** Text to insert, or the number of a group. */
export type Replacement = readonly (string | number)[];

/** One match. `start` and `end` are JavaScript string offsets. A group that took no part is undefined. */
export class RegexMatch {
  readonly text: string;
  readonly start: number;
  readonly end: number;

  constructor(
    private readonly found: Found,
    private readonly slots: readonly number[],
    private readonly pattern: ParsedPattern,
  ) {
    this.text = found[0];
    this.start = found.index;
    this.end = found.index + this.text.length;
  }

  group(which: number | string): string | undefined {
    return this.found[this.slots[groupIndex(which, this.pattern)] ?? 0];
  }

  groups(): (string | undefined)[] {
    return this.slots.slice(1).map((slot) => this.found[slot]);
  }

  namedGroups(): Map<string, string | undefined> {
    return new Map(Array.from(this.pattern.groupNames, ([name, index]) => [name, this.group(index)]));
  }

  /** Fills in `\1` and `\g<name>`, and decodes escapes such as `\n`. */
  expand(template: string | Replacement): string {
    const pieces = typeof template === 'string' ? parseReplacement(template, this.pattern) : template;
    return pieces.map((piece) => (typeof piece === 'string' ? piece : (this.group(piece) ?? ''))).join('');
  }
}

function groupIndex(which: number | string, { groupCount, groupNames }: ParsedPattern): number {
  const index = typeof which === 'number' ? which : groupNames.get(which);
  if (index !== undefined && index >= 0 && index <= groupCount) return index;
  throw regexError(`invalid group reference '${which}': the pattern has no such group`);
}

export function parseReplacement(template: string, pattern: ParsedPattern): Replacement {
  return Array.from(template.matchAll(TEMPLATE_PIECE), ([piece, name, octal, number, other]) => {
    if (name !== undefined) return groupIndex(/^\d+$/.test(name) ? Number(name) : name, pattern);
    if (octal) return String.fromCharCode(Number.parseInt(octal, 8));
    if (number) return groupIndex(Number(number), pattern);
    if (other === undefined) return piece;
    const meant = SIMPLE_ESCAPES[other];
    if (meant || /[^a-zA-Z]/.test(other)) return meant ?? piece;
    throw regexError(`bad escape ${piece} in the replacement`, 'double a backslash that is meant as text');
  });
}
