import type { Writable } from 'node:stream';
import { FettleError } from '../diagnostics/diagnostic.ts';
import type { Listener } from './markers.ts';
import type { ShellFunction } from './script.ts';

/** What an exchange may do with its session. */
export interface Wire {
  readonly tag: string;
  readonly stdin: Writable;
  /** Whether the channel is a terminal, which has no separate stream for errors. */
  readonly terminal: boolean;
  /** The reply is complete: what follows belongs to the next exchange. */
  finish(): void;
  /** Ends the session, failing everything on it. */
  abandon(error: unknown): void;
  /** Stops or resumes reading from the host. */
  throttle(paused: boolean): void;
}

/** Something that runs on the host until it is over or is stopped. */
export interface Work {
  /** Has the session's own shell stop it. Without this, another session must. */
  stop?(): void;
  /** Its command line as it began. A shell replaces itself with its last program, which hides the rest. */
  readonly line?: string;
}

/** The request did not run, and may be sent to another session. */
export class NotRun extends Error {}

/** One request and its reply. */
export abstract class Exchange<Result = unknown> {
  /** Shell code that calls the library. */
  abstract readonly request: string;
  /** It reads from the channel itself. Shells read ahead, so no request may follow until it is over. */
  abstract readonly exclusive: boolean;
  readonly functions: readonly ShellFunction[] = [];
  /** What it has the host do, for one that goes on when the channel ends. */
  readonly work?: Work;
  /** If it does not run, its sender tries another session. */
  mayBeRepeated = false;
  /** Set while it expects something on the channel's error stream. */
  errorListener?: Omit<Listener, 'prefix'>;

  #settle?: { resolve(result: Result): void; reject(error: unknown): void };
  readonly result = new Promise<Result>((resolve, reject) => {
    this.#settle = { resolve, reject };
  });

  /** Called as its request is sent. */
  dispatched?(wire: Wire): void;
  abstract data(chunk: Buffer, wire: Wire): void;
  abstract marker(kind: string, value: string, wire: Wire): void;

  fail(error: unknown): void {
    this.#settle?.reject(error);
  }

  protected resolve(result: Result): void {
    this.#settle?.resolve(result);
  }
}

/** Asks only whether the shell is still there. */
export class EchoExchange extends Exchange<void> {
  readonly request = '_f_mark E';
  readonly exclusive = true;

  data(): void {}

  marker(_kind: string, _value: string, wire: Wire): void {
    this.resolve();
    wire.finish();
  }
}

const MIB = 1 << 20;
const LARGEST_OUTPUT = 256 * MIB;
/** When all unfinished replies together hold this much, the large ones among them are refused. */
const LARGEST_TOTAL = 768 * MIB;
const ALWAYS_ALLOWED = 8 * MIB;
const MOST_IN_CHUNKS = 4 * MIB;
let heldByAll = 0;

/** One stream of a reply, within limits, so that a host that floods its output fails alone. */
export class Output {
  #chunks: Buffer[] = [];
  /** Takes the place of the chunks once there are many, so that joining them never needs the memory twice. */
  #room: Buffer | undefined;
  #size = 0;

  add(chunk: Buffer): void {
    const start = this.#size;
    this.#size += chunk.length;
    heldByAll += chunk.length;
    if (this.#size > LARGEST_OUTPUT || (heldByAll > LARGEST_TOTAL && this.#size > ALWAYS_ALLOWED)) {
      throw new FettleError({
        code: 'too-much-output',
        summary: `the command was stopped after ${Math.floor(this.#size / MIB)} MiB of output`,
        hint: 'redirect its output to a file on the host, and fetch that',
      });
    }
    if (this.#size > (this.#room?.length ?? MOST_IN_CHUNKS)) this.#grow(start);
    if (this.#room) chunk.copy(this.#room, start);
    else this.#chunks.push(chunk);
  }

  /** Gives the bytes and forgets them. */
  take(): Buffer {
    const bytes = this.#room?.subarray(0, this.#size) ?? Buffer.concat(this.#chunks);
    heldByAll -= this.#size;
    this.#chunks = [];
    this.#room = undefined;
    this.#size = 0;
    return bytes;
  }

  /** In large steps, since the system gives a page of memory only when it is written to. */
  #grow(filled: number): void {
    const room = Buffer.allocUnsafeSlow(Math.min(this.#size * 8, LARGEST_OUTPUT));
    (this.#room ?? Buffer.concat(this.#chunks)).copy(room, 0, 0, filled);
    this.#room = room;
    this.#chunks = [];
  }
}
