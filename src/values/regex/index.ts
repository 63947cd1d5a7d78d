import { memoize } from '../memoize.ts';
import { interpret } from './interpret.ts';
import { parseReplacement, RegexMatch } from './match.ts';
import { parsePattern } from './parse.ts';
import { childrenOf, type Matcher, type Mode, type Node, type ParsedPattern, type RegexFlags } from './syntax.ts';
import { isTranslatable, translate } from './translate.ts';

export type { RegexFlags, RegexMatch };

const FLAGS = ['ignoreCase', 'multiline', 'dotAll', 'verbose', 'ascii'] as const;
/** V8 takes seconds to compile a much longer pattern, or refuses it. */
const LONGEST_NATIVE = 20_000;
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
  readonly #matchers = new Map<string, Matcher>();
  #isNative: boolean;
  readonly #usesClasses: boolean;
  readonly #mayPreferEmpty: boolean;

  constructor(
    readonly pattern: string,
    flags: RegexFlags,
  ) {
    this.#parsed = parsePattern(pattern, flags);
    this.#isNative = pattern.length <= LONGEST_NATIVE && isTranslatable(this.#parsed.root);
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
    return this.#run('search', text, from);
  }

  /** Matches at the start only. */
  match(text: string): RegexMatch | undefined {
    return this.#run('match', text, 0);
  }

  fullmatch(text: string): RegexMatch | undefined {
    return this.#run('full', text, 0);
  }

  *finditer(text: string): Generator<RegexMatch> {
    const asciiText = this.#isAscii(text);
    let match = this.#run('search', text, 0, asciiText);
    while (match) {
      yield match;
      const { start, end } = match;
      if (start === text.length) return;
      // After an empty match Python looks for a longer one at the same place, where JavaScript moves on.
      const longer = start === end && this.#mayPreferEmpty ? this.#run('advance', text, end, asciiText) : undefined;
      const step = start < end ? 0 : (text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1;
      match = longer ?? this.#run('search', text, end + step, asciiText);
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

  #isAscii(text: string): boolean {
    return this.#usesClasses && !NOT_ASCII.test(text);
  }

  #matcher(mode: Mode, asciiText: boolean): Matcher {
    const key = asciiText ? `ascii ${mode}` : mode;
    let matcher = this.#matchers.get(key);
    if (!matcher) {
      matcher = (this.#isNative ? translate : interpret)(this.#parsed, mode, asciiText);
      this.#matchers.set(key, matcher);
    }
    return matcher;
  }

  #run(mode: Mode, text: string, from: number, asciiText = this.#isAscii(text)): RegexMatch | undefined {
    try {
      const { find, slots } = this.#matcher(mode, asciiText);
      const found = find(text, from);
      return found ? new RegexMatch(found, slots, this.#parsed) : undefined;
    } catch (error) {
      // V8 has limits that Python lacks: on the size of a pattern, and on a repeat over some millions of characters.
      if (!this.#isNative || !(error instanceof RangeError || error instanceof SyntaxError)) throw error;
      this.#isNative = false;
      this.#matchers.clear();
      return this.#run(mode, text, from, asciiText);
    }
  }
}

/** Whether a first match that is empty can hide a longer one. */
function offersChoice(node: Node): boolean {
  if (node.kind === 'choice' || (node.kind === 'repeat' && node.lazy)) return true;
  return node.kind !== 'look' && childrenOf(node).some(offersChoice);
}
