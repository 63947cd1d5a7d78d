import { once } from 'node:events';
import { PassThrough, Writable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Channel, Unreachable } from 'fettle/plugin';
import type { RemoteShell } from './shell.ts';

/** How long the end of a run may wait for a host to remove a shell. Windows removes it when it has been idle. */
const CLEAN_UP_MS = 5000;

/** The streams of the command that runs in a shell. */
export class ShellChannel implements Channel {
  readonly stdin: Writable;
  readonly stdout = new PassThrough();
  readonly stderr = new PassThrough();
  readonly closed: Promise<Unreachable | undefined>;
  /** Resolves once the shell is deleted, or given up. */
  readonly cleanedUp: Promise<void>;
  exitCode?: number;
  readonly #over = new AbortController();

  constructor(private readonly shell: RemoteShell) {
    const { signal } = this.#over;
    // The last output reaches its listeners first.
    this.closed = once(signal, 'abort').then(() => nextTurn<Unreachable | undefined>(signal.reason ?? undefined));
    this.cleanedUp = this.closed.then((loss) => cleanUp(shell, () => (loss ? this.#letFinish() : this.#delete())));
    // A failure is reported through `closed`.
    const then = (sending: Promise<void>, next: () => void) => sending.catch((error) => this.#end(error)).then(next);
    this.stdin = new Writable({
      highWaterMark: 4 * shell.largestInput,
      writev: (writes, next) => void then(this.#send(Buffer.concat(writes.map(({ chunk }) => chunk))), next),
      final: (next) => void then(this.#endInput(), next),
    }).on('error', () => {});
    this.#poll().then(
      () => this.#end(),
      (error) => this.#end(error),
    );
  }

  destroy(): void {
    this.#end();
  }

  #end(loss: Unreachable | null = null): void {
    if (this.#over.signal.aborted) return;
    this.stdout.end();
    this.stderr.end();
    this.#over.abort(loss);
  }

  async #send(data: Buffer): Promise<void> {
    const size = this.shell.largestInput;
    for (let start = 0; start < data.length && !this.#over.signal.aborted; start += size) {
      await this.shell.send(data.subarray(start, start + size));
    }
  }

  async #endInput(): Promise<void> {
    if (!this.#over.signal.aborted) await this.shell.endInput();
  }

  async #poll(): Promise<void> {
    const { signal } = this.#over;
    while (this.exitCode === undefined) {
      const output = await this.shell.receive();
      for (const name of ['stdout', 'stderr'] as const) {
        if (signal.aborted) return;
        if (output[name].length > 0 && !this[name].write(output[name])) await once(this[name], 'drain', { signal });
      }
      this.exitCode = output.exitCode;
    }
  }

  async #delete(): Promise<void> {
    // A Send may be waiting for a command that does not read.
    if (this.stdin.writableLength > 0) this.shell.hangUp();
    await this.shell.delete();
  }

  /** Deleting the shell would stop a task half-way. So its command gets the end of its input, as from a lost SSH link. */
  async #letFinish(): Promise<void> {
    this.shell.hangUp();
    await this.shell.endInput().catch(() => {});
    while ((await this.shell.receive()).exitCode === undefined);
    await this.shell.delete();
  }
}

/** Gives `work` a moment, whether or not it succeeds, and then lets go of the shell. */
export async function cleanUp(shell: RemoteShell, work: () => Promise<void>): Promise<void> {
  const timer = setTimeout(() => shell.close(), CLEAN_UP_MS);
  await work().catch(() => {});
  clearTimeout(timer);
  shell.close();
}
