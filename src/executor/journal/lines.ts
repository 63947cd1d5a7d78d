// A journal is a header, then encrypted lines that each hold some records, then perhaps a line which says that the run
// finished. In format 1, the lines of a run without a vault password are in clear, and follow a checksum.
import { createHash } from 'node:crypto';
import { unlessItFails } from '../../helpers/unless-it-fails.ts';
import type { Project } from '../../project/project.ts';
import { checkFormat } from '../saved/format.ts';
import { seal, unseal } from '../saved/seal.ts';
import { type Keys, keysFor, type Locks, newKeys } from './keys.ts';
import { FORMAT, type JournalRecord } from './records.ts';

export const FINISHED = 'finished';

/** How every header starts. */
const OPENING = JSON.stringify({ format: FORMAT.format }).slice(0, -1);

/** Turns records into lines and back. */
export class Lines {
  /** How many lines of records there are so far. Each is bound to its number, so that none can go missing unseen. */
  #count = 0;

  private constructor(
    readonly header: string,
    readonly keys: Keys,
  ) {}

  static forNewJournal(project: Project): Lines {
    const { locks, keys } = newKeys(project);
    return new Lines(JSON.stringify({ ...FORMAT, ...locks }), keys);
  }

  static following(header: string, project: Project, path: string): Lines {
    return new Lines(header, keysFor(parseHeader(header, path), project, path));
  }

  /** `records` are in JSON. */
  write(records: readonly string[]): string {
    const [text, number] = [`[${records.join()}]`, ++this.#count];
    const { cipher } = this.keys;
    if (!cipher) return `${checksum(text, number)} ${text}`;
    return seal(cipher, Buffer.from(text), `${number}`).toString('base64');
  }

  /** Undefined if the line is not as it was written. */
  read(line: string): JournalRecord[] | undefined {
    const number = ++this.#count;
    const { cipher } = this.keys;
    const text = cipher ? unseal(cipher, Buffer.from(line, 'base64'), `${number}`)?.toString() : verified(line, number);
    return text === undefined ? text : JSON.parse(text);
  }
}

export function parseHeader(line: string, path: string): Locks {
  const header = unlessItFails(() => JSON.parse(line));
  checkFormat(header, FORMAT, path);
  return header;
}

/** Whether a file without a whole line is a journal that was cut short before its run could begin. */
export const isCutHeader = (text: string): boolean => OPENING.startsWith(text) || text.startsWith(OPENING);

const checksum = (text: string, number: number) =>
  createHash('sha256').update(`${number} `).update(text).digest('hex').slice(0, 8);

function verified(line: string, number: number): string | undefined {
  const text = line.slice(line.indexOf(' ') + 1);
  return line.startsWith(`${checksum(text, number)} `) ? text : undefined;
}
