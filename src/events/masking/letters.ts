// Folding, quoting, commenting out and splitting into arguments change what stands between a text's letters and digits.
// They leave those as they were, so a secret can be looked for among them alone.

import type { Range } from '../../secrets/password-names.ts';
import { percentDecode } from '../../text/percent.ts';

/** ASCII's spaces and punctuation, Latin-1's, and what stands for a byte that is not UTF-8. */
const NO_LETTERS = /[\0-/:-@[-`{-\xbf\ud800-\udfff\ufffd]+/g;

export const lettersOf = (text: string): string => text.replace(NO_LETTERS, '');

const ESCAPES = /(?:\\+(?:u[\da-f]{4}|x[\da-f]{2}|[nrt]))+|(?:%[\da-f]{2})+|&(?:amp|lt|gt|quot|apos|#\d+);/gi;

/** The text with the escapes of JSON, YAML, URLs and XML read. Each is padded with spaces, so that positions hold. */
export function unescaped(text: string): string {
  return text.replace(ESCAPES, (escapes) => {
    if (escapes.startsWith('%')) return percentDecode(escapes).padEnd(escapes.length);
    const codes = escapes.match(/(?<=u)[\da-f]{4}|(?<=x)[\da-f]{2}/gi) ?? [];
    return codes
      .reduce((read, code) => read + String.fromCharCode(Number.parseInt(code, 16)), '')
      .padEnd(escapes.length);
  });
}

/** A text's letters, and the way back from places among them to places in the text. */
export class Letters {
  readonly letters: string;
  #places: Uint32Array | undefined;

  constructor(readonly text: string) {
    this.letters = lettersOf(text);
  }

  inText([start, end]: Range): Range {
    return [this.#placeOf(start), this.#placeOf(end - 1) + 1];
  }

  /** Whether a word of the text starts or ends before this letter. */
  isBoundary(index: number): boolean {
    return index === 0 || index === this.letters.length || this.#placeOf(index) > this.#placeOf(index - 1) + 1;
  }

  #placeOf(index: number): number {
    if (!this.#places) {
      const { text, letters } = this;
      this.#places = new Uint32Array(letters.length);
      for (let [at, next] = [0, 0]; next < letters.length; at++) {
        if (text.charCodeAt(at) === letters.charCodeAt(next)) this.#places[next++] = at;
      }
    }
    return this.#places[index] ?? 0;
  }
}
