/** Lines that two texts share: `length` of them, from the index `old` in one and `current` in the other. */
export interface Run {
  readonly old: number;
  readonly current: number;
  readonly length: number;
}

/** What lies between two runs. */
type Gap = readonly [left: Run, right: Run];

/** Pairing can cost the square of the length, or more. After this many steps, what is left counts as replaced. */
const MOST_STEPS = 20_000_000;
/** In a text of this many lines, one that makes up over 1% of it is too common to start a run. */
const LONG_TEXT = 200;

/**
 * Pairs lines as Python's difflib documents, and so as Ansible shows them: the longest shared run first, then the same
 * on each side of it. The runs are in order, and the last is an empty one at the end of both texts.
 */
export function matchingRuns(old: readonly string[], current: readonly string[]): Run[] {
  const search = new RunSearch(old, current);
  const end = { old: old.length, current: current.length, length: 0 };
  const runs: Run[] = [];
  const gaps: Gap[] = [[{ old: 0, current: 0, length: 0 }, end]];
  for (const [left, right] of gaps) {
    const run = search.longestIn([left, right]);
    if (run.length === 0) continue;
    runs.push(run);
    gaps.push([left, run], [run, right]);
  }
  return [...runs.sort((a, b) => a.old - b.old), end];
}

class RunSearch {
  /** For each old line, the places in the current text that can start a run with it. */
  readonly #places: (readonly number[])[];
  /** For each diagonal of the table of old lines by current ones: its latest run, and the row in which that ended. */
  readonly #lengths: Int32Array;
  readonly #endedIn: Int32Array;
  #row = 0;
  #steps = 0;

  constructor(
    private readonly old: readonly string[],
    private readonly current: readonly string[],
  ) {
    const places = new Map<string, number[]>(current.map((line) => [line, []]));
    for (const [index, line] of current.entries()) places.get(line)?.push(index);
    const mostRepeats = current.length < LONG_TEXT ? LONG_TEXT : Math.floor(current.length / 100) + 1;
    this.#places = old.map((line) => places.get(line) ?? []).map((found) => (found.length > mostRepeats ? [] : found));
    this.#lengths = new Int32Array(old.length + current.length);
    this.#endedIn = new Int32Array(old.length + current.length);
  }

  /** Of equally long runs, the earliest. It then takes in the common lines on both sides. */
  longestIn(gap: Gap): Run {
    const [left, right] = gap;
    let { old, current, length } = this.#longestOfRareLines(gap);
    const before = Math.min(old - left.old, current - left.current) - left.length;
    for (let taken = 0; taken < before && this.old[old - 1] === this.current[current - 1]; taken++) {
      [old, current, length] = [old - 1, current - 1, length + 1];
    }
    const room = Math.min(right.old - old, right.current - current);
    while (length < room && this.old[old + length] === this.current[current + length]) length++;
    return { old, current, length };
  }

  #longestOfRareLines([left, right]: Gap): Run {
    const first = left.current + left.length;
    let best = { old: left.old + left.length, current: first, length: 0 };
    this.#row++; // no run carries on from an earlier search
    for (let old = best.old; old < right.old && this.#steps < MOST_STEPS; old++) {
      const places = this.#places[old] ?? [];
      const row = ++this.#row;
      this.#steps += places.length + 1;
      for (const current of places) {
        if (current < first || current >= right.current) continue;
        const diagonal = current - old + this.old.length;
        const length = this.#endedIn[diagonal] === row - 1 ? (this.#lengths[diagonal] ?? 0) + 1 : 1;
        this.#lengths[diagonal] = length;
        this.#endedIn[diagonal] = row;
        if (length > best.length) best = { old: old - length + 1, current: current - length + 1, length };
      }
    }
    return best;
  }
}
