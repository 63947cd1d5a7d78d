import { fstatSync, writeSync } from 'node:fs';

/** Text is held until the event loop turns, or until there is this much of it. */
const BATCH_SIZE = 1 << 16;
const FULL_PIPE_WAIT_MS = 2;
const READER_GONE = ['EPIPE', 'EIO', 'EBADF', 'ECONNRESET'];

/**
 * Batches text into few writes. They block, so a slow reader holds the run back where process.stdout would fill
 * memory, and nothing is pending at exit. When the reader goes away the run carries on unheard.
 */
export class Writer {
  #pending = '';
  #scheduled = false;
  #closed = false;
  /** Why output was lost, when it was not the reader's choice. */
  failure: Error | undefined;

  constructor(private readonly fd: number) {}

  write(text: string): void {
    this.#pending += text;
    if (this.#pending.length >= BATCH_SIZE) this.flush();
    else if (!this.#scheduled) {
      this.#scheduled = true;
      setImmediate(() => {
        this.#scheduled = false;
        this.flush();
      });
    }
  }

  writeBytes(bytes: Uint8Array): void {
    this.flush();
    this.#send(bytes);
  }

  flush(): void {
    if (this.#pending === '') return;
    const bytes = Buffer.from(this.#pending);
    this.#pending = '';
    this.#send(bytes);
  }

  #send(bytes: Uint8Array): void {
    for (let sent = 0; sent < bytes.length && !this.#closed; ) {
      try {
        sent += writeSync(this.fd, bytes, sent);
      } catch (error) {
        this.#recover(error as NodeJS.ErrnoException);
      }
    }
  }

  #recover(error: NodeJS.ErrnoException): void {
    if (error.code === 'EAGAIN') {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, FULL_PIPE_WAIT_MS);
      return;
    }
    this.#closed = true;
    if (!READER_GONE.includes(error.code ?? '')) this.failure = error;
  }
}

const STREAMS = ['stdin', 'stdout', 'stderr'] as const;

/** Looks at the descriptor first, because making Node's stream for a pipe costs milliseconds and unblocks it. */
export function isTerminal(stream: (typeof STREAMS)[number]): boolean {
  return fstatSync(STREAMS.indexOf(stream)).isCharacterDevice() && process[stream].isTTY === true;
}
