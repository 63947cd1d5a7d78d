import { WHITESPACE } from '../strings.ts';
import type { Category, Node, ParsedPattern, Range } from './syntax.ts';

export interface Translation {
  readonly regExp: RegExp;
  /** For each of Python's groups, its number in `regExp`, which also has groups of its own. */
  readonly slots: readonly number[];
}

export interface TranslateOptions {
  /** The text is known to be ASCII, which spares Unicode's classes: they take milliseconds to compile. */
  readonly asciiText: boolean;
  /** `search` looks onwards; the others match just where they start, to the end of the text or at least a character. */
  readonly mode: 'search' | 'match' | 'full' | 'advance';
}

const ANCHORS = { start: '^', end: '$', lineStart: '(?<=^|\\n)', lineEnd: '(?=\\n|$)', lastLineEnd: '(?=\\n?$)' };
const ASCII_CLASSES = { d: '\\d', s: '\\t-\\r ', w: '\\w' };
const UNICODE_CLASSES = { d: '\\p{Nd}', s: WHITESPACE, w: '\\p{L}\\p{N}_' };
/** Past the last letter that has another case. */
const CASED_LIMIT = 0x1e944;

export function translate(parsed: ParsedPattern, options: TranslateOptions): Translation {
  const { mode } = options;
  const translator = new Translator(options.asciiText, parsed.ignoresCase === 'partly', mode === 'advance' ? 1 : 0);
  const body = translator.write(parsed.root);
  const source = { search: body, match: body, full: `${body}$`, advance: `(?=([^]*))${body}(?!\\1)` }[mode];
  const flags = `u${mode === 'search' ? 'g' : 'y'}${parsed.ignoresCase === 'everywhere' ? 'i' : ''}`;
  return { regExp: new RegExp(source, flags), slots: translator.slots };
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
        return `(?:${this.write(node.body)}){${node.min},${node.max ?? ''}}${node.lazy ? '?' : ''}`;
      case 'reference':
        return `(?:\\${this.slots[node.index]})`;
    }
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
