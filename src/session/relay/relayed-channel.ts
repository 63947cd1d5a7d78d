import { PassThrough, Writable } from 'node:stream';
import { type Channel, EndedAtRest } from '../channel.ts';
import type { Unreachable } from '../host.ts';

/** The most input that one command carries. */
const PIECE_BYTES = 1 << 20;

/** The controller's end of a channel whose bytes travel when the next command does. */
export class RelayedChannel implements Channel {
  readonly stdout = new PassThrough();
  readonly stderr = new PassThrough();
  readonly stdin = new Writable({
    write: (chunk: Buffer, _encoding, done) => {
      this.#input.push(chunk);
      this.#inputBytes += chunk.length;
      if (this.#inputBytes < PIECE_BYTES) done();
      else this.#onRoom = done;
      this.onNews();
    },
    final: (done) => {
      this.isInputOver = true;
      done();
      this.onNews();
    },
  }).on('error', () => {});
  #close: (error?: Unreachable) => void = () => {};
  readonly closed = new Promise<Unreachable | undefined>((resolve) => {
    this.#close = resolve;
  });
  isOpenOnHost = false;
  isInputOver = false;
  isDestroyed = false;
  /** Nobody was waiting for it, and it has taken no input since: whatever it is asked now has not begun. */
  isAtRest = false;
  #input: Buffer[] = [];
  #inputBytes = 0;
  #onRoom: (() => void) | undefined;

  constructor(
    readonly id: string,
    readonly argv: readonly string[],
    private readonly hasListener: () => boolean,
    private readonly onNews: () => void,
  ) {}

  get hasOrders(): boolean {
    return !this.isOpenOnHost || this.#inputBytes > 0 || this.isDestroyed;
  }

  get isAwaited(): boolean {
    return this.isInputOver || this.hasListener();
  }

  takeInput(): Buffer {
    const input = Buffer.concat(this.#input.splice(0));
    const onRoom = this.#onRoom;
    [this.#inputBytes, this.#onRoom] = [0, undefined];
    onRoom?.();
    return input;
  }

  /** `closed` follows the last output. */
  finish(error?: Unreachable): void {
    this.stdout.end();
    this.stderr.end();
    setImmediate(this.#close, this.isAtRest ? new EndedAtRest() : error);
  }

  destroy(): void {
    this.isDestroyed = true;
    this.onNews();
  }
}
