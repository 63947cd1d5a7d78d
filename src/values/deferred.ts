import type { Span } from '../diagnostics/diagnostic.ts';
import { type Dict, isDict, isList, PyObject, type Value } from './value.ts';

/** A value in loaded data that is worked out when it is used. Rendering leaves none behind. */
export abstract class Deferred extends PyObject {
  constructor(
    readonly source: string,
    readonly span?: Span,
  ) {
    super();
  }

  repr(): string {
    return this.source;
  }
}

/** Jinja source written by the project's authors. A plain string is never rendered, so data cannot become code. */
export class Template extends Deferred {
  readonly typeName = 'str';
}

/** Source that is an expression without braces, such as a `when`. */
export class Expression extends Deferred {
  readonly typeName = 'str';
}

/** An inline `!vault` value; `source` is its ciphertext. */
export class Vaulted extends Deferred {
  readonly typeName = 'EncryptedString';
}

const TEMPLATE_MARKER = /\{[{%#]|^#jinja2:/;

/** Call this only on text that the project's authors wrote. */
export function sourceText(text: string, span?: Span): string | Template {
  return TEMPLATE_MARKER.test(text) ? new Template(text, span) : text;
}

/** The value with each template as its source text, so that it can be shown and is never rendered again. */
export function asWritten(value: Dict): Dict;
export function asWritten(value: Value): Value;
export function asWritten(value: Value): Value {
  if (value instanceof Deferred) return value.source;
  if (isList(value)) return value.map(asWritten);
  return isDict(value) ? new Map(Array.from(value, ([key, item]) => [key, asWritten(item)])) : value;
}
