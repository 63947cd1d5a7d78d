import type { JournalFile } from './file.ts';
import { FINISHED, type Lines } from './lines.ts';
import type { JournalRecord } from './records.ts';
import type { SecretNotes } from './secret-notes.ts';

/** In characters. */
const MOST_HELD = 1 << 20;

/** Adds records to a journal. They are held back until `flush`, so that many hosts' turns cost one write. */
export class Writer {
  #held: string[] = [];
  #heldSize = 0;
  #hasStarted = false;

  constructor(
    readonly file: JournalFile,
    private readonly lines: Lines,
    private readonly notes: SecretNotes,
  ) {}

  add(record: JournalRecord): void {
    const note = this.notes.next();
    if (note) this.#hold(note);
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
    this.notes.noteStored(record, text);
    this.#held.push(text);
    this.#heldSize += text.length;
  }
}
