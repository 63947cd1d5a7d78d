/** The known name nearest to a mistyped one, if any is near enough to be worth offering. */
export function closest(word: string, known: Iterable<string>, mostEdits = 3): string | undefined {
  let best: string | undefined;
  let limit = Math.min(mostEdits, Math.ceil(word.length / 3));
  for (const name of known) {
    if (name === word || Math.abs(name.length - word.length) > limit) continue;
    const edits = editDistance(word.toLowerCase(), name.toLowerCase(), limit);
    if (edits <= limit) [best, limit] = [name, edits - 1];
  }
  return best;
}

export function didYouMean(word: string, known: Iterable<string>): string | undefined {
  const guess = closest(word, known);
  return guess && `did you mean "${guess}"?`;
}

/** Insertions, deletions, substitutions and swaps of neighbours each count one. Past `limit`, the count is not finished. */
function editDistance(a: string, b: string, limit: number): number {
  let older: number[] = [];
  let above = Array.from({ length: b.length + 1 }, (_, j) => j);
  const at = (row: number[], j: number) => row[j] ?? Number.POSITIVE_INFINITY;
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swap = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? at(older, j - 2) + 1 : Number.POSITIVE_INFINITY;
      row[j] = Math.min(at(above, j) + 1, at(row, j - 1) + 1, at(above, j - 1) + Number(a[i - 1] !== b[j - 1]), swap);
    }
    if (row.every((edits) => edits > limit)) return limit + 1;
    [older, above] = [above, row];
  }
  return at(above, b.length);
}
