import { getOrAdd, memoize } from '../../helpers/memoize.ts';
import { checkpoint } from '../../pacing/pacer.ts';
import { TextBuilder } from '../../text/text-builder.ts';
import { harmlessness, requiredText } from './cost.ts';
import { type Interpreter, interpret } from './interpret.ts';
import { parseReplacement, RegexMatch } from './match.ts';
import { parsePattern } from './parse.ts';
import { execCarefully, finishSearch, watch } from './slow-match.ts';
import {
  childrenOf,
  type Exec,
  type Found,
  type Matcher,
  type Mode,
  type Node,
  type ParsedPattern,
  type RegexFlags,
} from './syntax.ts';
import { isTranslatable, translate } from './translate.ts';

export type { RegexFlags, RegexMatch };

const FLAGS = ['ignoreCase', 'multiline', 'dotAll', 'verbose', 'ascii'] as const;
/** V8 takes seconds to compile a much longer pattern, or refuses it. */
const LONGEST_NATIVE = 20_000;
const NOT_ASCII = /[^\0-\x7f]/;
/** Watching V8 costs about as much as this many steps of the interpreter, and most matches need fewer. */
const QUICK_STEPS = 1000;
/** Until a pattern has been watched this often, setting up the interpreter would cost more than it saves. */
const WATCHES_BEFORE_INTERPRETING = 32;

/** Where matches are many, so many are found under one watch. */
const BATCH = { after: 32, size: 1024, milliseconds: 20 };

const execAtOnce: Exec = (regExp, text) => regExp.exec(text);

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
  readonly #interpreters = new Map<string, Interpreter>();
  readonly #isHarmless: (length: number) => boolean;
  readonly #requiredText: string;
  #watches = 0;
  #isNative: boolean;
  readonly #usesClasses: boolean;
  readonly #mayPreferEmpty: boolean;

  constructor(
    readonly pattern: string,
    private readonly flags: RegexFlags,
  ) {
    this.#parsed = parsePattern(pattern, flags);
    this.#isNative = pattern.length <= LONGEST_NATIVE && isTranslatable(this.#parsed.root);
    this.#isHarmless = harmlessness(this.#parsed.root);
    this.#requiredText = requiredText(this.#parsed.root);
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
    let ahead: RegexMatch[] = [];
    let singles = 0;
    while (match) {
      yield match;
      const { start, end } = match;
      if (start === text.length) return;
      // After an empty match Python looks for a longer one at the same place, where JavaScript moves on.
      const longer = start === end && this.#mayPreferEmpty ? this.#run('advance', text, end, asciiText) : undefined;
      const step = start < end ? 0 : (text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1;
      if (ahead.length === 0 && ++singles > BATCH.after && start < end) {
        ahead = this.#searchAhead(text, end, asciiText);
        singles = 0;
      }
      match = longer ?? ahead.pop() ?? this.#run('search', text, end + step, asciiText);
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
    const result = new TextBuilder();
    let [at, made] = [0, 0];
    for (const match of count < 0 ? [] : this.finditer(text)) {
      result.add(text.slice(at, match.start), typeof fill === 'function' ? fill(match) : match.expand(fill));
      at = match.end;
      if (++made === count) break;
    }
    return { text: result.add(text.slice(at)).text, count: made };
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

  #run(mode: Mode, text: string, from: number, asciiText = this.#isAscii(text)): RegexMatch | undefined {
    const isHarmless = this.#isNative && this.#isHarmless(text.length);
    const isHopeless = !isHarmless && !text.includes(this.#requiredText, from);
    checkpoint(isHarmless || isHopeless ? 128 : undefined);
    if (isHopeless) return undefined;
    if (this.#isNative && (isHarmless || this.#watches++ < WATCHES_BEFORE_INTERPRETING)) {
      return this.#runNatively(mode, text, from, asciiText, isHarmless ? execAtOnce : execCarefully);
    }
    const { slots, start } = this.#engine(this.#interpreters, interpret, mode, asciiText);
    const search = start(text, from);
    const found = search(QUICK_STEPS);
    if (found !== undefined) return this.#matchOf(found, slots);
    if (this.#isNative) return this.#runNatively(mode, text, from, asciiText, execCarefully);
    return this.#matchOf(finishSearch(search, JSON.stringify([mode, from, this.pattern, this.flags]), text), slots);
  }

  /** The next matches that are quick to find, last first. They stop at an empty one, after which the rules differ. */
  #searchAhead(text: string, from: number, asciiText: boolean): RegexMatch[] {
    const matches: RegexMatch[] = [];
    if (!this.#isNative || this.#isHarmless(text.length)) return matches;
    checkpoint();
    const { find, slots } = this.#engine(this.#matchers, translate, 'search', asciiText);
    const next = (at: number) => this.#matchOf(find(text, at, execAtOnce), slots);
    try {
      watch(BATCH.milliseconds, () => {
        let match = next(from);
        while (match && matches.push(match) < BATCH.size && match.text !== '') match = next(match.end);
      });
    } catch (error) {
      if (!isPastNativeLimit(error)) throw error;
    }
    return matches.reverse();
  }

  #runNatively(mode: Mode, text: string, from: number, asciiText: boolean, exec: Exec): RegexMatch | undefined {
    try {
      const { find, slots } = this.#engine(this.#matchers, translate, mode, asciiText);
      return this.#matchOf(find(text, from, exec), slots);
    } catch (error) {
      if (!isPastNativeLimit(error)) throw error;
      this.#isNative = false;
      return this.#run(mode, text, from, asciiText);
    }
  }

  #engine<Engine>(
    known: Map<string, Engine>,
    make: (parsed: ParsedPattern, mode: Mode, asciiText: boolean) => Engine,
    mode: Mode,
    asciiText: boolean,
  ): Engine {
    const key = asciiText ? `ascii ${mode}` : mode;
    return getOrAdd(known, key, () => make(this.#parsed, mode, asciiText));
  }

  #matchOf(found: Found | null, slots: readonly number[]): RegexMatch | undefined {
    return found ? new RegexMatch(found, slots, this.#parsed) : undefined;
  }
}

/** V8 has limits that Python lacks: on the size of a pattern, and on a repeat over some millions of characters. */
const isPastNativeLimit = (error: unknown) => error instanceof RangeError || error instanceof SyntaxError;

/** Whether a first match that is empty can hide a longer one. */
function offersChoice(node: Node): boolean {
  if (node.kind === 'choice' || (node.kind === 'repeat' && node.lazy)) return true;
  return node.kind !== 'look' && childrenOf(node).some(offersChoice);
}
