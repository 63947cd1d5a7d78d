const BATCH = 4096;

/** Joins very many small pieces. With `+=` each would keep several objects alive until the text is read. */
export class TextBuilder {
  #text = '';
  readonly #pieces: string[] = [];

  add(...pieces: string[]): this {
    if (this.#pieces.push(...pieces) >= BATCH) this.#text += this.#pieces.splice(0).join('');
    return this;
  }

  /** A few large pieces are not copied. */
  get text(): string {
    return this.#pieces.reduce((text, piece) => text + piece, this.#text);
  }
}
