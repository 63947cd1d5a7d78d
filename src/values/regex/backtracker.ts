import { regexError } from './syntax.ts';

/** One move of a match. It gives the next, or undefined to go back to the last choice. */
export type Step = (run: Backtracker) => Step | undefined;

/** The step at which a match is complete. */
export const DONE: Step = () => undefined;

/** The most entries in the lists of open choices and of changes. */
const MOST_REMEMBERED = 40_000_000;

/** The state of one match. Its choices are kept in lists and not on the stack, so the text may be of any length. */
export class Backtracker {
  at = 0;
  /** The steps that may be taken before `proceed` returns. A step that does more work takes off more. */
  fuel = 0;
  #next: Step | undefined;
  readonly #registers: number[];
  readonly #choices: Step[] = [];
  /** For each choice, its place in the text and how many changes came before it. */
  readonly #marks: number[] = [];
  /** For each change, the register and what it held. */
  readonly #changes: number[] = [];

  constructor(
    readonly text: string,
    registerCount: number,
    first: Step,
  ) {
    this.#next = first;
    this.#registers = new Array(registerCount).fill(-1);
  }

  /** A register holds -1 until it is set. */
  get(register: number): number {
    return this.#registers[register] ?? -1;
  }

  set(register: number, value: number): void {
    if (this.#changes.push(register, this.get(register)) + this.#marks.length > MOST_REMEMBERED) {
      throw regexError(
        'the regular expression needs too much memory for this text',
        'repeat a character class, not a group',
      );
    }
    this.#registers[register] = value;
  }

  /** Leaves `step` to be tried if what comes next fails. */
  offer(step: Step, at = this.at): void {
    this.#choices.push(step);
    this.#marks.push(at, this.#changes.length);
  }

  get openChoices(): number {
    return this.#choices.length;
  }

  /** Makes all but the first `count` choices final. */
  keepChoices(count: number): void {
    this.#choices.length = count;
    this.#marks.length = 2 * count;
  }

  /** Whether the steps reach DONE. Undefined when the fuel ran out first: call it again to go on. */
  proceed(fuel: number): boolean | undefined {
    this.fuel = fuel;
    let step = this.#next;
    while (step && step !== DONE && this.fuel-- > 0) step = step(this) ?? this.#retreat();
    this.#next = step;
    return step === undefined ? false : step === DONE || undefined;
  }

  #retreat(): Step | undefined {
    if (this.#choices.length === 0) return undefined;
    this.#undo(this.#marks.pop() ?? 0);
    this.at = this.#marks.pop() ?? 0;
    return this.#choices.pop();
  }

  #undo(length: number): void {
    while (this.#changes.length > length) {
      const value = this.#changes.pop() ?? -1;
      this.#registers[this.#changes.pop() ?? 0] = value;
    }
  }
}
