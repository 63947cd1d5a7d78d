import { MAX_NESTING } from '../diagnostics/limits.ts';
import { decodeEscapes } from '../text/escapes.ts';
import { type Dict, Float, int, isDict, isList, type List, Tuple, tuple, type Value } from '../values/value.ts';

const SPACE = /(?:[ \t\f\r\n]|\\\n|#.*)*/y;
const STRING = /(rb?|br?|u|)('''|"""|'|")((?:\\.|[^\\])*?)\2/isy;
const FLOAT = /(?:(?:\d(?:_?\d)*)?\.\d(?:_?\d)*|\d(?:_?\d)*(?:\.|(?=e[-+]?\d)))(?:e[-+]?\d(?:_?\d)*)?/iy;
const INTEGER = /0x(?:_?[\da-f])+|0o(?:_?[0-7])+|0b(?:_?[01])+|[1-9](?:_?\d)*|0(?:_?0)*/iy;
const CONSTANT = /(?:True|False|None)\b/y;
const JSON_WORD = /(?:true|false|null)\b/y;
const SIGN = /[-+]/y;
const BROKEN_ESCAPE = /\\(?:x(?![\da-fA-F]{2})|u(?![\da-fA-F]{4})|U(?![\da-fA-F]{8})|N)/;

class NotLiteral {}

/**
 * The value of a Python literal, as ast.literal_eval reads it: numbers, strings, True, False, None, lists, tuples and
 * dicts. A set becomes a list. Undefined when the text is anything else. `jsonWords` adds true, false and null.
 */
export function parsePythonLiteral(text: string, { jsonWords = false } = {}): Value | undefined {
  try {
    return new LiteralReader(text, jsonWords).whole();
  } catch (error) {
    if (error instanceof NotLiteral) return undefined;
    throw error;
  }
}

class LiteralReader {
  #at = 0;
  #depth = 0;

  constructor(
    private readonly text: string,
    private readonly jsonWords: boolean,
  ) {}

  whole(): Value {
    const first = this.#value();
    const value = this.#accept(',') ? tuple([first, ...this.#items(undefined)]) : first;
    this.#expect(undefined);
    return value;
  }

  #value(): Value {
    if (++this.#depth > MAX_NESTING) throw new NotLiteral();
    const value = this.#accept('(') ? this.#parenthesised() : (this.#collection() ?? this.#strings() ?? this.#scalar());
    this.#depth--;
    return value;
  }

  #collection(): Value | undefined {
    if (this.#accept('[')) return this.#items(']');
    if (!this.#accept('{')) return undefined;
    if (this.#accept('}')) return new Map();
    const first = this.#value();
    if (this.#accept(':')) return this.#dict(first);
    return [...new Set([first, ...this.#furtherItems('}')])];
  }

  #parenthesised(): Value {
    if (this.#accept(')')) return tuple([]);
    const first = this.#value();
    return this.#accept(')') ? first : tuple([first, ...this.#furtherItems(')')]);
  }

  #items(close: string | undefined): List {
    const items: List = [];
    while (!this.#accept(close)) {
      items.push(this.#value());
      if (!this.#accept(',') && this.#peek() !== close) throw new NotLiteral();
    }
    return items;
  }

  #furtherItems(close: string): List {
    if (this.#accept(close)) return [];
    this.#expect(',');
    return this.#items(close);
  }

  #dict(firstKey: Value): Dict {
    const dict: Dict = new Map();
    for (let key = firstKey; ; ) {
      if (isDict(key) || (isList(key) && !(key instanceof Tuple))) throw new NotLiteral();
      dict.set(key, this.#value());
      const more = this.#accept(',');
      if (this.#accept('}')) return dict;
      if (!more) throw new NotLiteral();
      key = this.#value();
      this.#expect(':');
    }
  }

  /** Neighbouring strings are one. */
  #strings(): Value | undefined {
    let text: string | undefined;
    let isBytes = false;
    for (let match = this.#match(STRING); match; match = this.#match(STRING)) {
      const [, prefix = '', quote = '', body = ''] = match;
      if (quote.length === 1 && /(?<!\\)\n/.test(body)) throw new NotLiteral();
      if (!/r/i.test(prefix) && BROKEN_ESCAPE.test(body.replaceAll('\\\\', ' '))) throw new NotLiteral();
      isBytes = /b/i.test(prefix);
      text = (text ?? '') + (/r/i.test(prefix) ? body : decodeEscapes(body));
    }
    return isBytes && text !== undefined ? Buffer.from(text, 'latin1') : text;
  }

  #scalar(): Value {
    const constant = this.#match(CONSTANT)?.[0];
    if (constant) return constant === 'None' ? null : constant === 'True';
    const word = this.jsonWords && this.#match(JSON_WORD)?.[0];
    if (word) return word === 'null' ? null : word === 'true';
    const isNegative = this.#match(SIGN)?.[0] === '-';
    const float = this.#match(FLOAT)?.[0].replaceAll('_', '');
    if (float) return new Float(isNegative ? -Number(float) : Number(float));
    const digits = this.#match(INTEGER)?.[0].replaceAll('_', '');
    if (!digits) throw new NotLiteral();
    return int(isNegative ? -BigInt(digits) : BigInt(digits));
  }

  #peek(): string | undefined {
    SPACE.lastIndex = this.#at;
    if (SPACE.test(this.text)) this.#at = SPACE.lastIndex;
    return this.text[this.#at];
  }

  #match(pattern: RegExp): RegExpExecArray | null {
    this.#peek();
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.text);
    if (match) this.#at = pattern.lastIndex;
    return match;
  }

  /** Undefined is the end of the text. */
  #accept(character: string | undefined): boolean {
    if (this.#peek() !== character) return false;
    if (character) this.#at++;
    return true;
  }

  #expect(character: string | undefined): void {
    if (!this.#accept(character)) throw new NotLiteral();
  }
}
