import type { Secrets } from '../../secrets/secrets.ts';
import type { JournalFile } from './file.ts';
import { FINISHED, type Lines } from './lines.ts';
import type { JournalRecord } from './records.ts';

/** In characters. */
const MOST_HELD = 1 << 20;

/** Adds records to a journal. They are held back until `flush`, so that many hosts' turns cost one write. */
export class Writer {
  #held: string[] = [];
  #heldSize = 0;
  #hasStarted = false;
  readonly #written: { readonly words: Set<string>; files: number };

  constructor(
    readonly file: JournalFile,
    private readonly lines: Lines,
    private readonly secrets: Secrets,
  ) {
    // A resumed run has these by itself, and among them are other vaults' passwords.
    this.#written = { words: new Set([...secrets.known, ...secrets.short]), files: secrets.files.length };
  }

  add(record: JournalRecord): void {
    if (this.lines.keys) this.#holdNewSecrets();
    this.#hold(record);
    if (this.#hasStarted && this.#heldSize > MOST_HELD) this.flush();
  }

  /** Until now nothing has been written, so that a resume which is refused leaves its journal as it was. */
  start(): void {
    this.#hasStarted = true;
    this.flush();
  }

  flush(): void {
    if (this.#held.length === 0) return;
    const line = this.lines.write(this.#held);
    [this.#held, this.#heldSize] = [[], 0];
    this.file.append(line);
  }

  finish(): void {
    this.flush();
    this.file.append(FINISHED);
  }

  #hold(record: JournalRecord): void {
    const text = JSON.stringify(record);
    this.#held.push(text);
    this.#heldSize += text.length;
  }

  /** The tasks that came across them will not run again, and the resumed run must still mask them. */
  #holdNewSecrets(): void {
    const { known, short, files, count } = this.secrets;
    const written = this.#written;
    if (count === written.words.size + written.files) return;
    const words = [...known, ...short].filter((word) => !written.words.has(word));
    this.#hold({ type: 'secrets', words, files: files.slice(written.files).map((file) => file.toString('base64')) });
    for (const word of words) written.words.add(word);
    written.files = files.length;
  }
}
