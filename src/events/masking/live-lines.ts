import type { EventOf } from '../../plugin/events.ts';
import type { Masker } from './masker.ts';

type Output = EventOf<'output'>;

/** A line longer than this is passed on in pieces. */
const LONGEST_LINE = 1 << 16;

/** Regroups live output into whole lines, so that no secret is split between two events. */
export class LiveLines {
  /** The unfinished last line of each stream, by host. */
  readonly #pending = new Map<string, Map<Output['stream'], Output>>();

  constructor(private readonly masker: Masker | undefined) {}

  /** The lines that this piece completes. */
  add(piece: Output): Output | undefined {
    const streams = this.#pending.get(piece.host) ?? new Map<Output['stream'], Output>();
    this.masker?.secrets.openAll();
    const [ready, rest] = this.#split((streams.get(piece.stream)?.text ?? '') + piece.text);
    this.#pending.set(piece.host, streams.set(piece.stream, { ...piece, text: rest }));
    return ready ? { ...piece, text: ready } : undefined;
  }

  /** What the host's command left unfinished. */
  finish(host: string): Output[] {
    const streams = this.#pending.get(host);
    this.#pending.delete(host);
    return streams ? [...streams.values()].filter((piece) => piece.text !== '') : [];
  }

  #split(text: string): [ready: string, rest: string] {
    // A final carriage return may be half of CRLF.
    const end = Math.max(text.lastIndexOf('\n'), text.slice(0, -1).lastIndexOf('\r')) + 1;
    const cut = this.#beforeFoldedSecret(text, end);
    if (cut > 0 || text.length <= LONGEST_LINE) return [text.slice(0, cut), text.slice(cut)];
    if (!this.masker) return [text, ''];
    const masked = this.masker.text(text);
    const safe = Math.max(0, masked.length - this.masker.longest);
    return [masked.slice(0, safe), masked.slice(safe)];
  }

  /** Lines that end in the first part of a secret wait for the next. */
  #beforeFoldedSecret(text: string, end: number): number {
    const from = this.masker?.unfinishedFrom(text.slice(0, end)) ?? end;
    return from === end ? end : this.#beforeFoldedSecret(text, text.lastIndexOf('\n', from) + 1);
  }
}
