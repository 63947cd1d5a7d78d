import type { Value } from '../../values/value.ts';

/**
 * What `to_json`, `string` and their like give stays text, though it looks like a list or dict, and even after
 * `set_fact` has stored it. Ansible gives such text a type of its own. A JavaScript string has none, so here it is
 * known by its content.
 */
export class FilterTexts {
  /** Those that were a template's whole result, and so may be in a variable now. */
  readonly #kept = new Set<string>();
  /** The latest result of a filter in the present template. */
  #last: Value = null;
  #lastStaysText = false;

  /** One of those filters gave this. */
  noteText(result: Value): void {
    this.#last = result;
    this.#lastStaysText = true;
  }

  /** Any other filter gave this, which is ordinary text even if it changed nothing. */
  noteOther(result: Value): void {
    this.#last = result;
    this.#lastStaysText = false;
  }

  forgetLast(): void {
    this.#last = null;
  }

  wasKept(text: string): boolean {
    return this.#kept.has(text);
  }

  /** For the one value that a template wrote. */
  staysText(text: string): boolean {
    const stays = this.#lastStaysText && text === this.#last;
    if (stays) this.#kept.add(text);
    return stays;
  }
}
