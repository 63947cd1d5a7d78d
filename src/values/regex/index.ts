import { memoize } from '../memoize.ts';
import { parseReplacement, RegexMatch } from './match.ts';
import { parsePattern } from './parse.ts';
import type { Node, ParsedPattern, RegexFlags } from './syntax.ts';
import { type TranslateOptions, type Translation, translate } from './translate.ts';

export type { RegexFlags, RegexMatch };

type Mode = TranslateOptions['mode'];

const FLAGS = ['ignoreCase', 'multiline', 'dotAll', 'verbose', 'ascii'] as const;
const NOT_ASCII = /[^\0-\x7f]/;

/** Compiles a pattern in the dialect of Python's `re`. Recent patterns are remembered, so call it freely. */
export function compileRegex(pattern: string, flags: RegexFlags = {}): Regex {
  return compile(FLAGS.map((name) => (flags[name] ? '1' : '0')).join('') + pattern);
}

const compile = memoize((key: string) => {
  const flags = Object.fromEntries(FLAGS.map((name, index) => [name, key[index] === '1']));
  return new Regex(key.slice(FLAGS.length), flags);
});

/** Python's `re.escape`. */
export const escapePattern = (text: string): string => text.replace(/[()[\]{}?*+\-|^$\\.&~# \t-\r]/g, '\\$&');

/** The methods of Python's compiled patterns. */
export class Regex {
  readonly #parsed: ParsedPattern;
  readonly #translations = new Map<string, Translation>();
  readonly #usesClasses: boolean;
  readonly #mayPreferEmpty: boolean;

  constructor(
    readonly pattern: string,
    flags: RegexFlags,
  ) {
    this.#parsed = parsePattern(pattern, flags);
    this.#usesClasses = /\\[dwb]/i.test(pattern);
    this.#mayPreferEmpty = offersChoice(this.#parsed.root);
  }

  get groupCount(): number {
    return this.#parsed.groupCount;
  }

  get groupNames(): ReadonlyMap<string, number> {
    return this.#parsed.groupNames;
  }

  /** Whether it matches anywhere. */
  test(text: string): boolean {
    return this.search(text) !== undefined;
  }

  search(text: string, from = 0): RegexMatch | undefined {
    return this.#run(this.#translation('search', text), text, from);
  }

  /** Matches at the start only. */
  match(text: string): RegexMatch | undefined {
    return this.#run(this.#translation('match', text), text, 0);
  }

  fullmatch(text: string): RegexMatch | undefined {
    return this.#run(this.#translation('full', text), text, 0);
  }

  *finditer(text: string): Generator<RegexMatch> {
    const search = this.#translation('search', text);
    let advance: Translation | undefined;
    let match = this.#run(search, text, 0);
    while (match) {
      yield match;
      const { start, end } = match;
      if (start === text.length) return;
      // After an empty match Python looks for a longer one at the same place, where JavaScript moves on.
      if (start === end && this.#mayPreferEmpty) advance ??= this.#translation('advance', text);
      const longer = start === end && advance ? this.#run(advance, text, end) : undefined;
      const step = start < end ? 0 : (text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1;
      match = longer ?? this.#run(search, text, end + step);
    }
  }

  /** Each match's text, its one group, or the list of its groups. */
  findall(text: string): (string | string[])[] {
    return Array.from(this.finditer(text), (match) =>
      this.groupCount > 1 ? match.groups().map((group) => group ?? '') : (match.group(this.groupCount) ?? ''),
    );
  }

  /** A `count` of 0 replaces every match. */
  sub(replacement: string | ((match: RegexMatch) => string), text: string, count = 0): string {
    return this.subn(replacement, text, count).text;
  }

  subn(
    replacement: string | ((match: RegexMatch) => string),
    text: string,
    count = 0,
  ): { text: string; count: number } {
    const fill = typeof replacement === 'string' ? parseReplacement(replacement, this.#parsed) : replacement;
    let [result, at, made] = ['', 0, 0];
    for (const match of count < 0 ? [] : this.finditer(text)) {
      result += text.slice(at, match.start) + (typeof fill === 'function' ? fill(match) : match.expand(fill));
      at = match.end;
      if (++made === count) break;
    }
    return { text: result + text.slice(at), count: made };
  }

  /** The text between matches, and each match's groups. */
  split(text: string, limit = 0): (string | undefined)[] {
    const parts: (string | undefined)[] = [];
    let [at, made] = [0, 0];
    for (const match of limit < 0 ? [] : this.finditer(text)) {
      parts.push(text.slice(at, match.start), ...match.groups());
      at = match.end;
      if (++made === limit) break;
    }
    return [...parts, text.slice(at)];
  }

  #translation(mode: Mode, text: string): Translation {
    const asciiText = this.#usesClasses && !NOT_ASCII.test(text);
    const key = asciiText ? `ascii ${mode}` : mode;
    let translation = this.#translations.get(key);
    if (!translation) {
      translation = translate(this.#parsed, { mode, asciiText });
      this.#translations.set(key, translation);
    }
    return translation;
  }

  #run({ regExp, slots }: Translation, text: string, from: number): RegexMatch | undefined {
    regExp.lastIndex = from;
    let found = regExp.exec(text);
    // V8 can find an empty match between the two halves of one character.
    while (found?.[0] === '' && (text.codePointAt(found.index - 1) ?? 0) > 0xffff) {
      regExp.lastIndex = found.index + 1;
      found = regExp.exec(text);
    }
    return found ? new RegexMatch(found, slots, this.#parsed) : undefined;
  }
}

/** Whether a first match that is empty can hide a longer one. */
function offersChoice(node: Node): boolean {
  if (node.kind === 'choice' || (node.kind === 'repeat' && node.lazy)) return true;
  if (node.kind === 'sequence') return node.items.some(offersChoice);
  return 'body' in node && node.kind !== 'look' && offersChoice(node.body);
}
