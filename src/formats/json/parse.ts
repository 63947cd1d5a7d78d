import { FettleError, locate, unlessRefused } from '../../diagnostics/diagnostic.ts';
import { MAX_NESTING } from '../../diagnostics/limits.ts';
import { checkpoint } from '../../pacing/pacer.ts';
import { type Dict, Float, int, type List, type Value } from '../../values/value.ts';

const NUMBER = /-?(?:0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?/y;
const ORDINARY_TEXT = /[^"\\\0-\x1f]*/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;
const WORD = /null|true|false|NaN|-?Infinity/y;

/** Reads JSON as Python does: `1.0` is a float, integers are exact, keys keep their order, and NaN is allowed. */
export function parseJson(text: string): Value {
  return new JsonReader(text).document();
}

/** Undefined when the text is not JSON. */
export const tryParseJson = (text: string): Value | undefined => unlessRefused(() => parseJson(text));

export class JsonReader {
  /** Just past what was read last. */
  protected at = 0;

  constructor(private readonly text: string) {}

  document(): Value {
    if (this.text.startsWith('\ufeff')) this.at++;
    const value = this.value(0);
    if (this.#peek() !== undefined) this.#fail('extra data');
    return value;
  }

  /** Where the next key or value starts. */
  protected get next(): number {
    this.#peek();
    return this.at;
  }

  protected key(): string {
    if (this.#peek() !== '"') this.#fail('expected a key in double quotes');
    return this.#string();
  }

  protected value(depth: number): Value {
    checkpoint(8);
    const next = this.#peek();
    if (next === '"') return this.#string();
    if (next !== '{' && next !== '[') return this.#number() ?? this.#word();
    if (depth >= MAX_NESTING) this.#fail(`nested more than ${MAX_NESTING} deep`);
    this.at++;
    return next === '{' ? this.#dict(depth + 1) : this.#list(depth + 1);
  }

  #list(depth: number): List {
    const list: List = [];
    if (this.#accept(']')) return list;
    do list.push(this.value(depth));
    while (this.#accept(','));
    if (!this.#accept(']')) this.#fail('expected "," or "]"');
    return list;
  }

  #dict(depth: number): Dict {
    const dict: Dict = new Map();
    if (this.#accept('}')) return dict;
    do {
      const key = this.key();
      if (!this.#accept(':')) this.#fail('expected ":"');
      dict.set(key, this.value(depth));
    } while (this.#accept(','));
    if (!this.#accept('}')) this.#fail('expected "," or "}"');
    return dict;
  }

  #string(): string {
    const start = this.at++;
    let escaped = false;
    while (this.#skip(ORDINARY_TEXT) && this.#skip(ESCAPE)) escaped = true;
    const last = this.text[this.at];
    if (last === undefined) this.#fail('a string is not closed');
    if (last !== '"') this.#fail(last === '\\' ? 'invalid escape' : 'a control character in a string');
    this.at++;
    return escaped ? JSON.parse(this.text.slice(start, this.at)) : this.text.slice(start + 1, this.at - 1);
  }

  #number(): Value | undefined {
    NUMBER.lastIndex = this.at;
    const match = NUMBER.exec(this.text);
    if (!match) return undefined;
    const [digits, fraction, exponent] = match;
    this.at += digits.length;
    if (fraction || exponent) return new Float(Number(digits));
    return digits.length < 16 ? Number(digits) || 0 : int(BigInt(digits));
  }

  #word(): Value {
    const start = this.at;
    if (!this.#skip(WORD)) this.#fail('expected a value');
    const word = this.text.slice(start, this.at);
    if (word === 'null') return null;
    return word === 'true' || word === 'false' ? word === 'true' : new Float(Number(word));
  }

  /** The next character that is not white space. */
  #peek(): string | undefined {
    let code = this.text.charCodeAt(this.at);
    while (code === 32 || code === 10 || code === 13 || code === 9) code = this.text.charCodeAt(++this.at);
    return this.text[this.at];
  }

  #accept(character: string): boolean {
    if (this.#peek() !== character) return false;
    this.at++;
    return true;
  }

  #skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.text)) return false;
    this.at = pattern.lastIndex;
    return true;
  }

  #fail(reason: string): never {
    const { line, column } = locate({ file: { path: '', text: this.text }, start: this.at });
    throw new FettleError({
      code: 'invalid-json',
      summary: `invalid JSON at line ${line}, column ${column}: ${reason}`,
    });
  }
}
