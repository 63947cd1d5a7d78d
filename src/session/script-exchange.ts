import { once } from 'node:events';
import { Readable, type Writable } from 'node:stream';
import { FettleError } from '../diagnostics/diagnostic.ts';
import { bytesWord, refuseNul } from './encoding.ts';
import { Exchange, Output, type Wire, type Work } from './exchange.ts';
import { StepFailed } from './host.ts';
import { Reply } from './reply.ts';
import { type Input, printInput, quote, type Script, type ShellFunction } from './script.ts';

/** Larger input costs two more round trips. Bash reads a request one byte at a time, so this cannot be much more. */
const LARGEST_INLINE = 32 * 1024;

const REPORT_EVERY = 4 << 20;

export type Progress = (bytes: number, total: number) => void;

const sizeOf = (input: Input) => (input instanceof Uint8Array ? input.length : input.size);

export function isUpload({ input }: Script): boolean {
  return input !== undefined && sizeOf(input) > LARGEST_INLINE;
}

export const hasSmallStream = (script: Script): boolean =>
  script.input !== undefined && !(script.input instanceof Uint8Array) && !isUpload(script);

/** Reads a small stream, so that it can travel with the request. */
export async function withInputRead(script: Script): Promise<Script> {
  if (!script.input || !hasSmallStream(script)) return script;
  const chunks: Uint8Array[] = [];
  for await (const chunk of exactly(script.input)) chunks.push(chunk);
  return script.withInput(Buffer.concat(chunks));
}

/** The last chunk is held back until the stream has ended, so a source that grew is never delivered whole. */
async function* exactly(input: Input): AsyncGenerator<Uint8Array> {
  if (input instanceof Uint8Array) return yield input;
  let size = 0;
  let last: Uint8Array | undefined;
  for await (const chunk of input.open()) {
    size += chunk.length;
    if (size > input.size) break;
    if (size < input.size) yield chunk;
    else last ??= chunk;
  }
  if (size !== input.size) {
    throw new FettleError({ code: 'source-changed', summary: 'the source changed size while it was being sent' });
  }
  if (last) yield last;
}

interface ScriptOptions {
  /** It is passed over if the one before it failed, and repeats its exit code. */
  readonly chained?: boolean;
  /** It is the protocol's own and no task's, so nobody tries to stop it. */
  readonly isOwn?: boolean;
  readonly onTransfer?: Progress;
}

export class ScriptExchange extends Exchange<Reply> {
  readonly request: string;
  readonly exclusive: boolean;
  override readonly functions: readonly ShellFunction[];
  override readonly work?: Work;
  readonly #stdout = new Output();
  readonly #stderr = new Output();
  readonly #onTransfer?: Progress;
  #inErrors = false;
  #upload?: AbortController;

  constructor(
    protected readonly script: Script,
    exports: string,
    { chained, isOwn, onTransfer }: ScriptOptions = {},
  ) {
    super();
    this.#onTransfer = onTransfer;
    this.mayBeRepeated = !chained;
    this.work = isOwn ? undefined : {};
    this.functions = script.functions;
    const { input } = script;
    const args = refuseNul(`${quote(exports)} ${quote(script.text)}`);
    let call = `_f_run_script ${args}`;
    this.exclusive = input !== undefined && (isUpload(script) || !(input instanceof Uint8Array));
    if (input && this.exclusive) call = `_f_run_with_upload ${args} ${sizeOf(input)}`;
    else if (input instanceof Uint8Array) {
      call = `${script.functions.includes(printInput) ? '_f_run_holding' : '_f_run_with_input'} ${args} ${bytesWord(input)}`;
    }
    this.request = chained ? `_f_unless_failed && ${call}` : call;
  }

  data(chunk: Buffer, wire: Wire): void {
    if (this.#inErrors) this.#stderr.add(chunk);
    else this.output(chunk, wire);
  }

  protected output(chunk: Buffer, _wire: Wire): void {
    this.#stdout.add(chunk);
  }

  marker(kind: string, value: string, wire: Wire): void {
    if (kind === 'S') this.#inErrors = true;
    else if (kind === 'G') this.#send(wire.stdin).catch(wire.abandon);
    else if (kind === 'A') wire.stdin.write(`${wire.tag}\n`);
    else if (kind === 'E') {
      this.resolve(new Reply(Number(value), this.#stdout.take(), this.#stderr.take()));
      wire.finish();
    }
  }

  override fail(error: unknown): void {
    this.#upload?.abort();
    this.#stdout.take();
    this.#stderr.take();
    super.fail(error);
  }

  async #send(stdin: Writable): Promise<void> {
    if (!this.script.input || this.#upload) return;
    this.#upload = new AbortController();
    const { signal } = this.#upload;
    const total = sizeOf(this.script.input);
    let [sent, reported] = [0, 0];
    for await (const chunk of exactly(this.script.input)) {
      if (!stdin.writable) return;
      sent += chunk.length;
      if (sent - reported >= REPORT_EVERY || (sent === total && reported > 0)) {
        reported = sent;
        this.#onTransfer?.(sent, total);
      }
      // A broken channel is reported by the session, which knows why.
      if (!stdin.write(chunk)) await once(stdin, 'drain', { signal }).catch(() => {});
      if (signal.aborted) return;
    }
  }
}

/** A script whose output is read from the host only as fast as it is used. */
export class StreamExchange extends ScriptExchange {
  override mayBeRepeated = false;
  #wire?: Wire;
  readonly #chunks = new Readable({ highWaterMark: 1 << 20, read: () => this.#wire?.throttle(false) });

  protected override output(chunk: Buffer, wire: Wire): void {
    this.#wire = wire;
    if (!this.#chunks.push(chunk)) wire.throttle(true);
  }

  async *chunks(): AsyncGenerator<Buffer> {
    const end = () => this.#chunks.push(null);
    this.result.then(end, end);
    yield* this.#chunks;
    const reply = await this.result;
    if (reply.rc !== 0) throw new StepFailed(this.script, reply);
  }
}
