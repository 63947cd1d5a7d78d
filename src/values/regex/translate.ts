import { memoize } from '../../helpers/memoize.ts';
import { WHITESPACE } from '../../text/strings.ts';
import type { Category, Node, ParsedPattern, Range } from './syntax.ts';
import { childrenOf, type Exec, type Found, type Leaf, type Matcher, type Mode, widthOf } from './syntax.ts';

const ANCHORS = { start: '^', end: '$', lineStart: '(?<=^|\\n)', lineEnd: '(?=\\n|$)', lastLineEnd: '(?=\\n?$)' };
const ASCII_CLASSES = { d: '\\d', s: '\\t-\\r ', w: '\\w' };
const UNICODE_CLASSES = { d: '\\p{Nd}', s: WHITESPACE, w: '\\p{L}\\p{N}_' };
/** Past the last letter that has another case. */
const CASED_LIMIT = 0x1e944;

/**
 * The pattern as a RegExp; `isTranslatable` must hold. Text that is known to be ASCII is spared Unicode's classes,
 * which take milliseconds to compile.
 */
export function translate(parsed: ParsedPattern, mode: Mode, asciiText: boolean): Matcher {
  const translator = new Translator(asciiText, parsed.ignoresCase === 'partly', mode === 'advance' ? 1 : 0);
  const body = translator.write(parsed.root);
  const source = { search: body, match: body, full: `${body}$`, advance: `(?=([^]*))${body}(?!\\1)` }[mode];
  const regExp = new RegExp(
    source,
    `u${mode === 'search' ? 'g' : 'y'}${parsed.ignoresCase === 'everywhere' ? 'i' : ''}`,
  );
  return { slots: translator.slots, find: (text, from, exec) => execute(regExp, text, from, exec) };
}

function execute(regExp: RegExp, text: string, from: number, exec: Exec): Found | null {
  regExp.lastIndex = from;
  let found = exec(regExp, text);
  // V8 can find an empty match between the two halves of one character.
  while (found?.[0] === '' && (text.codePointAt(found.index - 1) ?? 0) > 0xffff) {
    regExp.lastIndex = found.index + 1;
    found = exec(regExp, text);
  }
  return found;
}

/** A sticky RegExp for one character or place. */
export function translateLeaf(leaf: Leaf, asciiText: boolean): RegExp {
  const source = new Translator(asciiText, false, 0).write(leaf);
  return (leaf.kind === 'set' && leaf.flags.ignoreCase ? stickyIgnoringCase : sticky)(source);
}

const sticky = memoize((source: string) => new RegExp(source, 'uy'));
const stickyIgnoringCase = memoize((source: string) => new RegExp(source, 'uyi'));

/**
 * Whether a RegExp can mean the same. To JavaScript a reference to an unset group matches, each turn of a repeat unsets
 * the groups inside it, and an empty turn is no turn.
 */
export function isTranslatable(node: Node): boolean {
  if (node.kind === 'reference' || node.kind === 'conditional') return false;
  const repeats = node.kind === 'repeat' && (node.max === undefined || node.max > 1);
  if (repeats && (widthOf(node.body).least === 0 || mayPassGroup(node.body))) return false;
  return childrenOf(node).every(isTranslatable);
}

const hasGroup = (node: Node): boolean => node.kind === 'capture' || childrenOf(node).some(hasGroup);

function mayPassGroup(node: Node): boolean {
  const isOptional = node.kind === 'choice' || (node.kind === 'repeat' && node.min === 0);
  return isOptional ? hasGroup(node) : childrenOf(node).some(mayPassGroup);
}

class Translator {
  readonly slots = [0];

  constructor(
    private readonly asciiText: boolean,
    /** JavaScript cannot ignore case in only part of a pattern, so there both cases are written out. */
    private readonly spellsOutCase: boolean,
    private lastSlot: number,
  ) {}

  write(node: Node): string {
    switch (node.kind) {
      case 'sequence':
        return node.items.map((item) => this.write(item)).join('');
      case 'choice':
        return `(?:${node.options.map((option) => this.write(option)).join('|')})`;
      case 'set':
        return this.#set(node);
      case 'anchor':
        return ANCHORS[node.at];
      case 'boundary':
        return this.#boundary(node);
      case 'capture':
        this.slots[node.index] = ++this.lastSlot;
        return `(${this.write(node.body)})`;
      case 'look':
        return `(${node.opening}${this.write(node.body)})`;
      case 'atomic': {
        const slot = ++this.lastSlot;
        return `(?=(${this.write(node.body)}))(?:\\${slot})`;
      }
      case 'repeat':
        return this.#repeat(node);
      case 'reference':
      case 'conditional':
        throw new Error(`a RegExp has no ${node.kind} like Python's`);
    }
  }

  #repeat({ body, min, max, lazy }: Extract<Node, { kind: 'repeat' }>): string {
    const source = this.write(body);
    // Unlike `?`, a choice lets the body match empty text.
    if (min === 0 && max === 1) return lazy ? `(?:|${source})` : `(?:${source}|)`;
    return `(?:${source}){${min},${max ?? ''}}${lazy ? '?' : ''}`;
  }

  #set({ negated, members, flags }: Extract<Node, { kind: 'set' }>): string {
    const included: string[] = [];
    const opposites: string[] = [];
    for (const member of members) {
      if (typeof member !== 'string') included.push(rangeSource(member, this.spellsOutCase && flags.ignoreCase));
      else ('DSW'.includes(member) ? opposites : included).push(this.#category(member, flags.ascii));
    }
    if (opposites.length === 0) return `[${negated ? '^' : ''}${included.join('')}]`;
    if (negated) return `${opposites.map((opposite) => `(?=[${opposite}])`).join('')}[^${included.join('')}]`;
    // One way to match each character, or a repeat of this set could backtrack exponentially.
    const others = opposites.map((opposite) => `(?=[${opposite}])`).join('');
    return included.length === 0 && opposites.length === 1
      ? `[^${opposites[0]}]`
      : `(?!${others}[^${included.join('')}])[^]`;
  }

  #category(category: Category, ascii = false): string {
    const name = category === 'd' || category === 'D' ? 'd' : category === 's' || category === 'S' ? 's' : 'w';
    return (ascii || (this.asciiText && name !== 's') ? ASCII_CLASSES : UNICODE_CLASSES)[name];
  }

  #boundary({ negated, flags }: Extract<Node, { kind: 'boundary' }>): string {
    // Python's \B never matches in empty text.
    if (flags.ascii || this.asciiText) return negated ? '(?!^$)\\B' : '\\b';
    const word = `[${UNICODE_CLASSES.w}]`;
    const edge = `(?<=${word})(?!${word})|(?<!${word})(?=${word})`;
    return negated ? `(?!${edge})(?=[^]|$)` : `(?:${edge})`;
  }
}

const codeSource = (code: number) => `\\u{${code.toString(16)}}`;

function rangeSource([from, to]: Range, bothCases = false): string {
  let source = from === to ? codeSource(from) : `${codeSource(from)}-${codeSource(to)}`;
  for (let code = from; bothCases && code <= Math.min(to, CASED_LIMIT); code++) {
    const letter = String.fromCodePoint(code);
    for (const other of [letter.toLowerCase(), letter.toUpperCase()]) {
      if (other !== letter && other.length === letter.length) source += other;
    }
  }
  return source;
}
