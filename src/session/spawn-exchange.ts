import { PassThrough } from 'node:stream';
import { refuseNul } from './encoding.ts';
import { Exchange, type Wire } from './exchange.ts';
import type { Program } from './host.ts';
import { keepEnd } from './noise.ts';
import { quote, type Script, type ShellFunction } from './script.ts';

/** Turns a session over to a program, for good. */
export class SpawnExchange extends Exchange<Pick<Program, 'stdin' | 'stdout'>> {
  readonly request: string;
  readonly exclusive = true;
  override readonly functions: readonly ShellFunction[];
  /** The end of what it wrote to standard error. */
  said = '';
  readonly #stdout = new PassThrough();

  constructor(script: Script, exports: string) {
    super();
    this.functions = script.functions;
    this.request = `_f_spawn ${refuseNul(`${quote(exports)} ${quote(script.text)}`)}`;
    this.errorListener = {
      data: (chunk) => {
        this.said = keepEnd(this.said, chunk);
      },
      marker: () => {},
    };
  }

  data(chunk: Buffer, wire: Wire): void {
    if (!this.#stdout.write(chunk)) wire.throttle(true);
  }

  marker(_kind: string, _value: string, wire: Wire): void {
    this.#stdout.on('drain', () => wire.throttle(false));
    this.resolve({ stdin: wire.stdin, stdout: this.#stdout });
  }

  override fail(error: unknown): void {
    this.#stdout.end();
    super.fail(error);
  }
}
