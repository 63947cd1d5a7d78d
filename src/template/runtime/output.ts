import { checkCharacters } from '../../values/template-limits.ts';
import type { Value } from '../../values/value.ts';
import { Undefined } from '../undefined.ts';
import { display } from './finalize.ts';

/** Collects what a template writes. If that is one value alone, the result keeps its type; otherwise it is text. */
export class Output {
  /** Between an `extends` and the end of that template, nothing is written. */
  muted = false;
  #text = '';
  /** The first thing written, while it is also the only one and is not text. */
  #only: Value | undefined;
  #started = false;

  /** The template's own text. */
  writeText(text: string): void {
    if (this.muted) return;
    if (this.#only !== undefined) {
      this.#text = display(this.#only);
      this.#only = undefined;
    }
    this.#started = true;
    this.#text += text;
  }

  /** The value of an expression. `none` writes nothing at all. */
  write(value: Value): void {
    if (value === null || this.muted) return;
    if (typeof value === 'string') {
      this.writeText(value);
      checkCharacters(this.#text.length);
    } else if (value instanceof Undefined) {
      value.fail();
    } else if (this.#started) {
      this.write(display(value));
    } else {
      this.#started = true;
      this.#only = value;
    }
  }

  get result(): Value {
    return this.#only ?? (this.#started ? this.#text : null);
  }
}
