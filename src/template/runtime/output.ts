import { checkCharacters } from '../../diagnostics/template-limits.ts';
import type { Value } from '../../values/value.ts';
import { Undefined } from '../model/undefined.ts';
import { display } from './finalize.ts';

/** How much text is gathered before it is made into one piece. */
const CHUNK = 4096;

/** Collects what a template writes. If that is one value alone, the result keeps its type; otherwise it is text. */
export class Output {
  /** Between an `extends` and the end of that template, nothing is written. */
  muted = false;
  #earlier = '';
  #recent = '';
  #isText = false;
  /** The first thing written, while it is also the only one and is not text. */
  #only: Value = null;

  /** The template's own text. */
  writeText(text: string): void {
    if (this.muted) return;
    if (!this.#isText) this.#recent = display(this.#only);
    this.#isText = true;
    this.#recent += text;
    if (this.#recent.length > CHUNK) this.#flush();
  }

  /** The value of an expression. `none` writes nothing at all. */
  write(value: Value): void {
    if (typeof value === 'string') this.writeText(value);
    else if (typeof value === 'number' && this.#isText) this.writeText(`${value}`);
    else if (value === null || this.muted) return;
    else if (value instanceof Undefined) value.fail();
    else if (this.#isText || this.#only !== null) this.writeText(display(value));
    else this.#only = value;
  }

  /** For a macro or a block of the template that writes here. */
  another(): Output {
    return new Output();
  }

  #flush(): void {
    checkCharacters(this.#earlier.length + this.#recent.length);
    // V8 keeps `a + b` as a tree. Reading a character joins it, which frees the tree while that is still cheap.
    this.#recent.charCodeAt(0);
    this.#earlier += this.#recent;
    this.#recent = '';
  }

  get result(): Value {
    return this.#isText ? this.#earlier + this.#recent : this.#only;
  }
}
