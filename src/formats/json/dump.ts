import { FettleError } from '../../diagnostics/diagnostic.ts';
import { MAX_NESTING } from '../../diagnostics/limits.ts';
import { checkpoint } from '../../pacing/pacer.ts';
import { bytesToText } from '../../text/bytes.ts';
import { compareText } from '../../text/strings.ts';
import { repr } from '../../values/repr.ts';
import { type Dict, Float, isDict, PyObject, typeName, type Value } from '../../values/value.ts';

/** The options of Python's json.dumps, with its defaults. */
export interface DumpJsonOptions {
  /** Spaces, or the text itself, for each level. Without it everything is on one line. */
  readonly indent?: number | string;
  readonly sortKeys?: boolean;
  /** Escapes everything outside ASCII. On by default. */
  readonly ensureAscii?: boolean;
  readonly separators?: readonly [item: string, key: string];
  /** Writes NaN and Infinity, which strict JSON lacks. On by default. */
  readonly allowNan?: boolean;
  /** Leaves out entries whose key JSON cannot hold. */
  readonly skipKeys?: boolean;
  /** For display, where nothing may fail: what JSON cannot hold is written as text. */
  readonly lenient?: boolean;
}

const NOT_ASCII = /[\x7f-\uffff]/g;
const SURROGATE_ESCAPE = /\\(?:\\|u(d[\da-f]{3}))/g;

/** Writes JSON as Python's `json.dumps` does. */
export function dumpJson(value: Value, options: DumpJsonOptions = {}): string {
  return new JsonWriter(options).write(value, 0);
}

class JsonWriter {
  readonly #indent: string | undefined;
  readonly #comma: string;
  readonly #colon: string;

  constructor(private readonly options: DumpJsonOptions) {
    const { indent, separators } = options;
    this.#indent = typeof indent === 'number' ? ' '.repeat(Math.max(indent, 0)) : indent;
    [this.#comma, this.#colon] = separators ?? [indent === undefined ? ', ' : ',', ': '];
  }

  write(value: Value, depth: number): string {
    checkpoint(8);
    if (typeof value === 'string') return this.#string(value);
    if (typeof value !== 'object' || value === null) return String(value);
    if (value instanceof Float) return this.#float(value);
    if (value instanceof Uint8Array) return this.#string(bytesToText(value));
    if (value instanceof PyObject) return this.write(this.#dataOf(value), depth);
    if (depth >= MAX_NESTING) throw notJson(`data nested more than ${MAX_NESTING} deep`);
    if (isDict(value)) return this.#enclose('{', this.#entries(value, depth + 1), '}', depth);
    const items = value.map((item) => this.write(item, depth + 1));
    return this.#enclose('[', items, ']', depth);
  }

  #enclose(open: string, items: string[], close: string, depth: number): string {
    if (items.length === 0 || this.#indent === undefined) return open + items.join(this.#comma) + close;
    const outer = `\n${this.#indent.repeat(depth)}`;
    const inner = outer + this.#indent;
    return open + inner + items.join(this.#comma + inner) + outer + close;
  }

  /** Ansible makes keys text before it sorts them, so 443 comes before 80. */
  #entries(dict: Dict, depth: number): string[] {
    const entries = new Map<string, string>();
    for (const [key, item] of dict) {
      const name = this.#key(key);
      if (name !== undefined) entries.set(name, this.write(item, depth));
    }
    const names = [...entries.keys()];
    if (this.options.sortKeys) names.sort(compareText);
    return names.map((name) => this.#string(name) + this.#colon + entries.get(name));
  }

  #key(key: Value): string | undefined {
    if (typeof key !== 'object' || key === null) return String(key);
    if (key instanceof Float) return this.#float(key);
    const data = key instanceof PyObject ? key.toData?.() : undefined;
    if (typeof data === 'string') return data;
    if (this.options.skipKeys) return undefined;
    if (this.options.lenient) return repr(key);
    throw notJson(`a key of type ${typeName(key)}`);
  }

  #dataOf(object: PyObject): Value {
    if (object.toData) return object.toData();
    if (this.options.lenient) return object.str?.() ?? object.repr();
    throw notJson(`a value of type ${object.typeName}`);
  }

  #float(float: Float): string {
    if (Number.isFinite(float.value)) return repr(float);
    if (this.options.allowNan === false) throw notJson(repr(float));
    return String(float.value);
  }

  #string(text: string): string {
    const quoted = JSON.stringify(text);
    if (this.options.ensureAscii !== false) {
      return quoted.replace(NOT_ASCII, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
    }
    if (!quoted.includes('\\ud')) return quoted;
    // JSON.stringify escapes lone surrogates, which here stand for bytes that must come out as they went in.
    return quoted.replace(SURROGATE_ESCAPE, (whole, hex?: string) =>
      hex ? String.fromCharCode(Number.parseInt(hex, 16)) : whole,
    );
  }
}

const notJson = (what: string) => new FettleError({ code: 'not-json', summary: `JSON cannot hold ${what}` });
