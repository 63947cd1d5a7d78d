import type { Range } from '../../secrets/password-names.ts';
import { SHORTEST_SECRET } from '../../secrets/secrets.ts';
import { Letters, lettersOf } from './letters.ts';
import { extend } from './ranges.ts';

/** A line's letters are remembered in pieces of this many. */
export const PIECE = 16;
const CHUNK = 1 << 16;
const NEWLINE = 0x0a;

/** Long enough to hold several pieces. It may be wrapped. */
const BASE64 = /[A-Za-z0-9+/]{60}[A-Za-z0-9+/=\r\n]*/g;

/** Recognises the lines of large secret files by fingerprints, which take about as much memory as the files do. */
export class FilePrints {
  /** An open hash table. Each slot is two 32-bit hashes, of which the second is never zero. */
  #slots = new Int32Array(2 << 10);
  #count = 0;
  #hasShortLines = false;

  get isEmpty(): boolean {
    return this.#count === 0;
  }

  add(file: Buffer): void {
    this.#reserve(this.#count + file.length / PIECE);
    for (let start = 0; start < file.length; ) {
      const end = file.indexOf(NEWLINE, start + CHUNK) + 1 || file.length;
      for (const line of file.toString('utf8', start, end).split(/[\r\n]/)) this.#addLine(lettersOf(line));
      start = end;
    }
  }

  /** Ranges of the letters. A line that is shorter than a piece counts only as whole words. */
  find(text: Letters): Range[] {
    const { letters } = text;
    const ranges: Range[] = [];
    const isPiece = (at: number) => at + PIECE <= letters.length && this.#has(letters, at, at + PIECE);
    for (let at = 0; at <= letters.length - SHORTEST_SECRET; at++) {
      const start = at;
      if (isPiece(at)) {
        while (isPiece(at + PIECE)) at += PIECE;
        // Pieces that touch become one range, so that a whole file makes few.
        extend(ranges, start - (ranges.at(-1)?.[1] === start ? 1 : 0), at + PIECE);
      }
      if (!this.#hasShortLines || !text.isBoundary(at)) continue;
      for (let end = at + SHORTEST_SECRET; end < at + PIECE && end <= letters.length; end++) {
        if (text.isBoundary(end) && this.#has(letters, at, end)) extend(ranges, at, end);
      }
    }
    return ranges;
  }

  /** The stretches of base64 in a text that hold part of a file. */
  findEncoded(text: string): Range[] {
    const ranges: Range[] = [];
    for (const { 0: encoded, index } of text.matchAll(BASE64)) {
      if (this.#isInBase64(encoded)) ranges.push([index, index + encoded.length]);
    }
    return ranges;
  }

  #isInBase64(encoded: string): boolean {
    for (let at = 0; at < encoded.length; at += CHUNK) {
      // Where a chunk starts among the groups of four is not known.
      for (const shift of [0, 1, 2, 3]) {
        const decoded = Buffer.from(encoded.slice(at + shift, at + CHUNK), 'base64').toString();
        if (this.find(new Letters(decoded)).length > 0) return true;
      }
    }
    return false;
  }

  #addLine(letters: string): void {
    const { length } = letters;
    if (length < SHORTEST_SECRET) return;
    this.#hasShortLines ||= length < PIECE;
    for (let at = 0; at < length; at += PIECE) {
      const end = Math.min(at + PIECE, length);
      const start = Math.max(0, end - PIECE);
      this.#reserve(this.#count + 1);
      this.#put(firstHash(letters, start, end), secondHash(letters, start, end));
    }
  }

  #has(letters: string, start: number, end: number): boolean {
    return this.#slots[this.#slotOf(firstHash(letters, start, end), secondHash(letters, start, end)) + 1] !== 0;
  }

  #put(first: number, second: number): void {
    const slot = this.#slotOf(first, second);
    if (this.#slots[slot + 1] === 0) this.#count++;
    this.#slots[slot] = first;
    this.#slots[slot + 1] = second;
  }

  /** Where this fingerprint is, or would go. */
  #slotOf(first: number, second: number): number {
    const slots = this.#slots;
    const mask = slots.length - 2;
    let slot = (first ^ (first >>> 15)) & mask;
    while (slots[slot + 1] !== 0 && (slots[slot] !== first || slots[slot + 1] !== second)) slot = (slot + 2) & mask;
    return slot;
  }

  /** Keeps a quarter of the slots free. */
  #reserve(count: number): void {
    const old = this.#slots;
    const needed = (count * 8) / 3;
    if (needed <= old.length) return;
    this.#slots = new Int32Array(2 ** Math.ceil(Math.log2(needed)));
    this.#count = 0;
    for (let slot = 0; slot < old.length; slot += 2) if (old[slot + 1]) this.#put(old[slot] ?? 0, old[slot + 1] ?? 0);
  }
}

function hash(letters: string, start: number, end: number, factor: number): number {
  let sum = factor;
  for (let at = start; at < end; at++) {
    sum = Math.imul(sum ^ letters.charCodeAt(at), factor);
    sum ^= sum >>> 13;
  }
  return sum;
}

const firstHash = (letters: string, start: number, end: number) => hash(letters, start, end, 0x5bd1e995);
const secondHash = (letters: string, start: number, end: number) => hash(letters, start, end, 0x27d4eb2f) | 1;
