import { textLength } from '../../text/strings.ts';

/** The text being written, and where on its line the writer stands. */
export class Output {
  text = '';
  column = 0;
  /** Negative outside the root node. */
  indent = -1;
  #afterSpace = true;
  /** Nothing but indentation and block indicators is on this line yet. */
  inIndentation = true;

  constructor(
    readonly step: number,
    private readonly width: number,
    private readonly lineEnd: string,
  ) {}

  /** libyaml wraps at the first chance after the width is passed, not before. */
  get isPastWidth(): boolean {
    return this.column > this.width;
  }

  write(text: string): void {
    this.text += text;
    this.column += textLength(text);
    this.#afterSpace = this.inIndentation = false;
  }

  /** Writes after a space, unless there is one. */
  word(text: string): void {
    this.write(this.#afterSpace ? text : ` ${text}`);
  }

  /** A bracket that the first item follows directly. */
  open(bracket: string): void {
    this.word(bracket);
    this.#afterSpace = true;
  }

  /** A `-`, `?` or `:` that a nested block may follow on the same line. */
  blockIndicator(indicator: string): void {
    const wasInIndentation = this.inIndentation;
    this.word(indicator);
    this.inIndentation = wasInIndentation;
  }

  lineBreak(character = '\n'): void {
    this.text += character === '\n' ? this.lineEnd : character;
    this.column = 0;
    this.#afterSpace = this.inIndentation = true;
  }

  /** Moves to the current indentation, on a new line unless this one is still free. */
  startLine(): void {
    const indent = Math.max(this.indent, 0);
    if (!this.inIndentation || this.column > indent || (this.column === indent && !this.#afterSpace)) this.lineBreak();
    this.text += ' '.repeat(indent - this.column);
    this.column = indent;
    this.#afterSpace = true;
  }

  indented(kind: 'flow' | 'block' | 'level', write: () => void): void {
    const outer = this.indent;
    if (outer < 0) this.indent = kind === 'flow' ? this.step : 0;
    else if (kind !== 'level') this.indent += this.step;
    write();
    this.indent = outer;
  }
}
