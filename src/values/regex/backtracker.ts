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
  readonly #registers: Float64Array;
  readonly #choices: Step[] = [];
  /** For each choice, its place in the text and how many changes came before it. */
  readonly #marks: number[] = [];
  /** For each change, the register and what it held. */
  readonly #changes: number[] = [];

  constructor(
    readonly text: string,
    registerCount: number,
  ) {
    this.#registers = new Float64Array(registerCount).fill(-1);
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

  /** Whether the steps from `first` reach DONE. If so their choices are final; if not, nothing has changed. */
  attempt(first: Step, at: number): boolean {
    const [start, choices, changes] = [this.at, this.#choices.length, this.#changes.length];
    this.at = at;
    for (let step: Step | undefined = first; step; step = step(this) ?? this.#retreat(choices)) {
      if (step !== DONE) continue;
      this.#choices.length = choices;
      this.#marks.length = 2 * choices;
      return true;
    }
    this.#undo(changes);
    this.at = start;
    return false;
  }

  #retreat(floor: number): Step | undefined {
    if (this.#choices.length === floor) return undefined;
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
