import { compareText, textLength } from '../../text/strings.ts';
import { toList } from '../../values/expect.ts';
import { operate, sameKind } from '../../values/math/arithmetic.ts';
import { repr, str } from '../../values/repr.ts';
import { isInt, isList, type List, PyObject, Tuple, tuple, type Value } from '../../values/value.ts';
import { Builtin, bindMethod } from '../methods/method.ts';
import { TEXT_METHODS } from '../methods/text.ts';

const ENTITIES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  "'": '&#39;',
  '"': '&#34;',
};

/** Text that is safe in HTML: `escape` leaves it alone, and text that is added to it is escaped first. */
export class Markup extends PyObject {
  readonly typeName = 'Markup';

  constructor(override readonly text: string) {
    super();
  }

  static escape(value: Value): Markup {
    if (value instanceof Markup) return value;
    return new Markup(str(value).replace(/[&<>'"]/g, (character) => ENTITIES[character] ?? character));
  }

  repr(): string {
    return `Markup(${repr(this.text)})`;
  }

  override str(): string {
    return this.text;
  }

  override toData(): string {
    return this.text;
  }

  override getAttribute(name: string): Value | undefined {
    const method = bindMethod(TEXT_METHODS, this.text, name);
    return method && new Builtin(name, (args, keywords) => marked(method.call(escapeAdded(name, args), keywords)));
  }

  override iterate(): Iterable<Value> {
    return this.text;
  }

  override length(): number {
    return textLength(this.text);
  }

  override equals(other: Value): boolean {
    return this.text === withoutMarkup(other);
  }

  override compare(other: Value): number | undefined {
    const text = withoutMarkup(other);
    return typeof text === 'string' ? compareText(this.text, text) : undefined;
  }

  override operate(operator: string, other: Value, reflected: boolean): Value | undefined {
    if (operator === '*' && isInt(other)) return new Markup(str(operate('*', this.text, other)));
    if (operator === '%' && !reflected) {
      const values = other instanceof Tuple ? tuple(other.map(escapeText)) : escapeText(other);
      return new Markup(str(operate('%', this.text, values)));
    }
    if (operator !== '+' || typeof withoutMarkup(other) !== 'string') return undefined;
    const { text } = Markup.escape(other);
    return new Markup(str(reflected ? operate('+', text, this.text) : operate('+', this.text, text)));
  }
}

export const withoutMarkup = (value: Value): Value => (value instanceof Markup ? value.text : value);

/** The arguments that a method puts into its result are escaped. */
function escapeAdded(method: string, args: List): List {
  if (method === 'join') return args.map((items) => toList(items).map(escapeText));
  if (method === 'format') return args.map(escapeText);
  return method === 'replace' ? args.map((value, index) => (index === 1 ? escapeText(value) : value)) : args;
}

function marked(result: Value): Value {
  if (isList(result)) return sameKind(result, result.map(marked));
  return typeof result === 'string' ? new Markup(result) : result;
}

const escapeText = (value: Value) => (typeof value === 'string' ? Markup.escape(value) : value);
