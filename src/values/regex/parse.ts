import { MAX_NESTING } from '../../diagnostics/limits.ts';
import { SIMPLE_ESCAPES } from '../../text/escapes.ts';
import { type Category, type Node, type ParsedPattern, type Range, type RegexFlags, regexError } from './syntax.ts';

const FLAG_NAMES: Readonly<Record<string, keyof RegexFlags>> = {
  a: 'ascii',
  i: 'ignoreCase',
  m: 'multiline',
  s: 'dotAll',
  x: 'verbose',
};
const GLOBAL_FLAGS = /\(\?([aimsux]+)\)/y;
const SCOPED_FLAGS = /\?([aimsux]*)(?:-([imsx]+))?:/y;
const QUANTIFIER = /[*+?]|\{(?=[\d,])(\d*)(,?)(\d*)\}/y;
const CODE_ESCAPE = /x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(00(?:0[\da-fA-F]|10)[\da-fA-F]{4})/y;
const GROUP_NAME = /^(?!\d)[\w\x80-\uffff]+$/;

const MOST_REPEATS = 2 ** 32 - 1;
const LONGEST_SHOWN = 200;
const EMPTY: Node = { kind: 'sequence', items: [] };

export function parsePattern(pattern: string, flags: RegexFlags): ParsedPattern {
  const parser = new PatternParser(pattern, flags);
  const parsed = parser.parse();
  // Python before 3.11 took `(?i)` anywhere in a pattern to hold for all of it.
  return parser.lateFlags ? new PatternParser(pattern, withFlags(flags, parser.lateFlags)).parse() : parsed;
}

function withFlags(flags: RegexFlags, on: string, off = ''): RegexFlags {
  const changes = [...(on + off)].map((letter) => [
    FLAG_NAMES[letter] ?? 'ascii',
    letter !== 'u' && on.includes(letter),
  ]);
  return { ...flags, ...Object.fromEntries(changes) };
}

class PatternParser {
  /** The letters of the global flags that were written after the pattern's start. */
  lateFlags = '';
  #at = 0;
  #depth = 0;
  #groupCount = 0;
  /** A condition may name a group that comes after it. */
  #highestCondition = 0;
  readonly #groupNames = new Map<string, number>();
  readonly #closedGroups = new Set<number>();
  readonly #caseModes = new Set<boolean>();

  constructor(
    private readonly pattern: string,
    private flags: RegexFlags,
  ) {}

  parse(): ParsedPattern {
    const root = this.#choice();
    if (this.#at < this.pattern.length) this.#fail('unbalanced parenthesis');
    if (this.#highestCondition > this.#groupCount) this.#fail('invalid group reference');
    const ignoresCase = !this.#caseModes.has(true) ? 'nowhere' : this.#caseModes.has(false) ? 'partly' : 'everywhere';
    return { root, groupCount: this.#groupCount, groupNames: this.#groupNames, ignoresCase };
  }

  #choice(): Node {
    const first = this.#sequence();
    const options = [first];
    while (this.#take(/\|/y)) options.push(this.#sequence());
    return options.length === 1 ? first : { kind: 'choice', options };
  }

  #sequence(): Node {
    const items: Node[] = [];
    while (this.#skipIgnored() && !'|)'.includes(this.pattern.charAt(this.#at))) {
      const quantifier = this.#take(QUANTIFIER);
      items.push(quantifier ? this.#repeat(items.pop(), quantifier) : this.#atom());
    }
    return { kind: 'sequence', items };
  }

  /** Passes comments and flags. False at the end of the pattern. */
  #skipIgnored(): boolean {
    for (;;) {
      const start = this.#at;
      const letters = this.#take(GLOBAL_FLAGS)?.[1];
      if (letters) this.flags = withFlags(this.flags, letters);
      if (letters && start > 0) this.lateFlags += letters;
      this.#take(this.flags.verbose ? /[ \t-\r]+|#[^\n]*|\(\?#[^)]*\)/y : /\(\?#[^)]*\)/y);
      if (this.#at === start) return start < this.pattern.length;
    }
  }

  #repeat(body: Node | undefined, [symbol, low, comma, high]: RegExpExecArray): Node {
    if (!body || body.kind === 'anchor' || body.kind === 'boundary') this.#fail('nothing to repeat');
    if (body.kind === 'repeat') this.#fail('multiple repeat');
    const min = symbol === '+' ? 1 : Number(low ?? 0);
    const max = symbol === '?' ? 1 : comma === '' ? min : high ? Number(high) : undefined;
    if (max !== undefined && max < min) this.#fail('min repeat greater than max repeat');
    if ((max ?? min) >= MOST_REPEATS) this.#fail('the repetition number is too large');
    const manner = this.#take(/[?+]/y)?.[0];
    const repeat: Node = { kind: 'repeat', min, max, lazy: manner === '?', body };
    return manner === '+' ? { kind: 'atomic', body: repeat } : repeat;
  }

  #atom(): Node {
    const { multiline, dotAll } = this.flags;
    const character = this.#character();
    if (character === '(') return this.#group();
    if (character === '[') return this.#bracket();
    if (character === '\\') return this.#escape();
    if (character === '^') return { kind: 'anchor', at: multiline ? 'lineStart' : 'start' };
    if (character === '$') return { kind: 'anchor', at: multiline ? 'lineEnd' : 'lastLineEnd' };
    return character === '.' ? this.#set(dotAll ? [] : [only('\n')], true) : this.#set([only(character)]);
  }

  #group(): Node {
    if (this.pattern[this.#at] !== '?') return this.#capture();
    const scoped = this.#take(SCOPED_FLAGS);
    if (scoped) return { kind: 'sequence', items: [this.#body(withFlags(this.flags, scoped[1] ?? '', scoped[2]))] };
    const name = this.#take(/\?P<([^>]*)>/y)?.[1];
    if (name !== undefined) return this.#capture(name);
    const referred = this.#take(/\?P=([^)]*)\)/y)?.[1];
    if (referred !== undefined) return this.#reference(this.#groupNames.get(referred) ?? 0);
    const opening = this.#take(/\?<?[=!]/y)?.[0];
    if (opening) return { kind: 'look', opening, body: this.#body() };
    if (this.#take(/\?>/y)) return { kind: 'atomic', body: this.#body() };
    const condition = this.#take(/\?\(([^)]*)\)/y)?.[1];
    if (condition !== undefined) return this.#conditional(condition);
    return this.#fail('unknown extension', 'a named group is written (?P<name>...)');
  }

  #conditional(group: string): Node {
    const index =
      (/^\d+$/.test(group) ? Number(group) : this.#groupNames.get(group)) || this.#fail('invalid group reference');
    this.#highestCondition = Math.max(this.#highestCondition, index);
    const body = this.#body();
    const [ifSet = body, otherwise = EMPTY, extra] = body.kind === 'choice' ? body.options : [];
    if (extra) this.#fail('conditional backref with more than two branches');
    return { kind: 'conditional', index, options: [ifSet, otherwise] };
  }

  #capture(name?: string): Node {
    const index = ++this.#groupCount;
    if (name !== undefined) {
      if (!GROUP_NAME.test(name)) this.#fail(`bad character in group name '${name}'`);
      if (this.#groupNames.has(name)) this.#fail(`redefinition of group name '${name}'`);
      this.#groupNames.set(name, index);
    }
    const body = this.#body();
    this.#closedGroups.add(index);
    return { kind: 'capture', index, body };
  }

  #body(flags = this.flags): Node {
    if (++this.#depth > MAX_NESTING) this.#fail('groups are nested too deep');
    const outer = this.flags;
    this.flags = flags;
    const body = this.#choice();
    this.flags = outer;
    this.#depth--;
    return this.#take(/\)/y) ? body : this.#fail('missing ), unterminated subpattern');
  }

  #reference(index: number): Node {
    if (!this.#closedGroups.has(index)) this.#fail('invalid group reference');
    return { kind: 'reference', index, flags: this.flags };
  }

  #escape(): Node {
    const special = this.#take(/[AZzbB]/y)?.[0];
    if (special === 'b' || special === 'B') return { kind: 'boundary', negated: special === 'B', flags: this.flags };
    if (special) return { kind: 'anchor', at: special === 'A' ? 'start' : 'end' };
    const group = this.#take(/(?![0-7]{3})[1-9]\d?/y)?.[0];
    return group ? this.#reference(Number(group)) : this.#set([this.#escapedMember()]);
  }

  #escapedMember(): Range | Category {
    const hex = this.#take(CODE_ESCAPE)?.[0].slice(1);
    const octal = hex ? undefined : this.#take(/[0-7]{1,3}/y)?.[0];
    const code = hex ? Number.parseInt(hex, 16) : octal && Number.parseInt(octal, 8);
    if (octal && Number(code) > 0o377) this.#fail('octal escape value outside of range');
    if (typeof code === 'number') return [code, code];
    const character = this.#character('bad escape (end of pattern)');
    if (isCategory(character)) return character;
    const meant = SIMPLE_ESCAPES[character];
    if (!meant && /[a-zA-Z\d]/.test(character)) this.#fail(`bad escape \\${character}`);
    return only(meant ?? character);
  }

  #bracket(): Node {
    const negated = this.#take(/\^/y) !== null;
    const members: (Range | Category)[] = [];
    do {
      const from = this.#member();
      members.push(this.#take(/-(?!\])/y) ? this.#range(from, this.#member()) : from);
    } while (!this.#take(/\]/y));
    return this.#set(members, negated);
  }

  #member(): Range | Category {
    const character = this.#character('unterminated character set');
    return character === '\\' ? this.#escapedMember() : only(character);
  }

  #range(from: Range | Category, to: Range | Category): Range {
    if (typeof from !== 'string' && typeof to !== 'string' && from[0] <= to[0]) return [from[0], to[0]];
    return this.#fail('bad character range', 'put a literal - first or last in the brackets');
  }

  #set(members: (Range | Category)[], negated = false): Node {
    this.#caseModes.add(this.flags.ignoreCase ?? false);
    return { kind: 'set', negated, members, flags: this.flags };
  }

  #character(ifMissing = 'unexpected end of pattern'): string {
    return this.#take(/./suy)?.[0] ?? this.#fail(ifMissing);
  }

  #take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = this.#at;
    const match = token.exec(this.pattern);
    if (match) this.#at = token.lastIndex;
    return match;
  }

  #fail(reason: string, hint?: string): never {
    // Whole or not at all: a secret that is cut short would not be masked.
    const shown = this.pattern.length > LONGEST_SHOWN ? '' : ` '${this.pattern}'`;
    throw regexError(`invalid regular expression${shown}: ${reason} at position ${this.#at}`, hint);
  }
}

const isCategory = (letter: string): letter is Category => 'dDsSwW'.includes(letter);

function only(character: string): Range {
  const code = character.codePointAt(0) ?? 0;
  return [code, code];
}
