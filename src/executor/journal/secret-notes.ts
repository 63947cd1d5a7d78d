import { type Secrets, SHORTEST_SECRET } from '../../secrets/secrets.ts';
import type { JournalRecord } from './records.ts';

/**
 * Tells a resumed run what to mask, since the tasks that came across those secrets will not run again. A journal that
 * may not hold secrets notes only those that it has anyway: values that were stored before a task took them as passwords.
 */
export class SecretNotes {
  readonly #seen: { readonly words: Set<string>; files: number };
  /** The JSON of what tasks have registered and set. */
  readonly #stored: string[] = [];

  constructor(
    private readonly secrets: Secrets,
    private readonly mayHoldAll: boolean,
    earlier: readonly JournalRecord[],
  ) {
    // A resumed run has these by itself, and among them are the vault passwords.
    this.#seen = { words: new Set([...secrets.known, ...secrets.short]), files: secrets.files.length };
    for (const record of earlier) this.noteStored(record);
  }

  noteStored(record: JournalRecord, json?: string): void {
    if (this.mayHoldAll || !('outcome' in record)) return;
    const { result, registered, assignments } = record.outcome ?? {};
    const setsVariables = result ?? registered ?? assignments?.some(({ level }) => level !== 'facts');
    if (setsVariables) this.#stored.push(json ?? JSON.stringify(record));
  }

  /** Of the secrets that are new since the last call. */
  next(): JournalRecord | undefined {
    const { known, short, files, count } = this.secrets;
    const seen = this.#seen;
    if (count === seen.words.size + seen.files) return undefined;
    const newWords = [...known, ...short].filter((word) => !seen.words.has(word));
    const newFiles = files.slice(seen.files).map((file) => file.toString('base64'));
    for (const word of newWords) seen.words.add(word);
    seen.files = files.length;
    if (this.mayHoldAll) return { type: 'secrets', words: newWords, files: newFiles };
    const words = newWords.filter((word) => this.#isStored(word));
    return words.length > 0 ? { type: 'secrets', words, files: [] } : undefined;
  }

  #isStored(word: string): boolean {
    const quoted = JSON.stringify(word);
    // `slurp` gives a file in base64, whose last characters depend on what follows the word.
    const slurped = Buffer.from(word)
      .toString('base64')
      .replace(/..==$|...=$/, '');
    const forms = word.length < SHORTEST_SECRET ? [quoted] : [quoted.slice(1, -1), `"${slurped}`];
    return this.#stored.some((json) => forms.some((form) => json.includes(form)));
  }
}
