import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { FettleError } from '../../diagnostics/diagnostic.ts';
import { splitIntoLines } from '../../helpers/split-into-lines.ts';
import type { Channel } from '../channel.ts';
import { Unreachable } from '../host.ts';
import { keepEnd } from '../noise.ts';
import { within } from '../within.ts';
import { withoutClixml } from './clixml.ts';
import type { PowerShellSource } from './source.ts';
import { firstLine } from './start.ts';
import { DefinedTypes, type Definitions } from './types.ts';
import { bodyLines, RequestWriter, type Sendable } from './wire.ts';

export interface PowerShellRequest {
  /** A script of fettle's own. It is called with `given`, and each thing that it outputs is a field of the answer. */
  readonly code: PowerShellSource;
  readonly given?: Sendable;
  /** Bytes that the script takes with `Read-Body`. It may be called twice. */
  readonly body?: () => AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  readonly defines?: Definitions;
  /** It runs the user's own code, so it gets a PowerShell that nothing else uses. */
  readonly isAlone?: boolean;
}

export interface Answer {
  /** A process that is `spent` has not run the request, and has ended. One that `exited` did so during the request. */
  readonly status: 'ready' | 'ok' | 'failed' | 'spent' | 'exited';
  readonly fields: readonly Buffer[];
  /** What the request's programs wrote to the process's own streams. */
  readonly stdout: string;
  readonly stderr: string;
  readonly exitCode?: number;
}

export type Environment = ReadonlyMap<string, string>;

/** For a process to leave by itself. A daemon that it has started may keep the channel open for ever. */
const ENDING_MS = 1000;

export const envelope = ({ code, given, body }: PowerShellRequest, environment: Environment = new Map()): Sendable => ({
  code,
  given,
  hasBody: body !== undefined,
  environment: [...environment],
});

/** One PowerShell on a host, which takes one request at a time. */
export class PowerShellProcess {
  hasEnded = false;
  types = new DefinedTypes();
  writer = new RequestWriter();
  readonly tag = randomUUID();
  /** Gives the SID of its account. */
  readonly ready: Promise<string>;
  #unsent = firstLine(this.tag);
  #stdout: string[] = [];
  #stderr = '';
  #onAnswer: (answer: Answer | Promise<Answer>) => void = () => {};
  #ended?: Promise<Answer>;

  constructor(private readonly channel: Channel) {
    let greet: (answer: Answer | Promise<Answer>) => void;
    const greeting = new Promise<Answer>((resolve) => {
      greet = resolve;
    });
    const hear = (line: string) => {
      const answer = this.#parse(line);
      if (answer) (answer.status === 'ready' ? greet : this.#onAnswer)(answer);
    };
    channel.stdout.on('data', splitIntoLines(hear));
    channel.stderr.on('data', (chunk: Buffer) => {
      this.#stderr = keepEnd(this.#stderr, chunk);
    });
    // A request does not race against this promise, which would keep every answer until the end.
    void channel.closed.then((loss) => {
      this.hasEnded = true;
      this.#ended = loss
        ? Promise.reject(loss)
        : Promise.resolve({ ...this.#answer('exited', []), exitCode: channel.exitCode });
      this.#ended.catch(() => {});
      greet(this.#ended);
      this.#onAnswer(this.#ended);
    });
    this.ready = greeting.then((answer) => {
      if (answer.status === 'exited') throw notStarted(answer);
      return answer.fields[0]?.toString() ?? '';
    });
    this.ready.catch(() => {});
  }

  /** Sends the session's code now. Otherwise it leaves with the first request. */
  start(): Promise<string> {
    this.channel.stdin.write(this.#unsent);
    this.#unsent = '';
    return this.ready;
  }

  async send(request: PowerShellRequest, environment?: Environment): Promise<Answer> {
    const answered = new Promise<Answer>((resolve) => {
      this.#onAnswer = resolve;
    });
    answered.catch(() => {});
    if (this.#ended) this.#onAnswer(this.#ended);
    const text = this.#unsent + this.writer.line(envelope(request, environment));
    this.#unsent = '';
    const outcome = this.ready.then(() => answered);
    await Promise.race([this.#write(text, request), outcome]);
    return outcome;
  }

  /** Lets it clean up. */
  async end(patienceMs = ENDING_MS): Promise<void> {
    this.hasEnded = true;
    this.channel.stdin.end();
    await within(patienceMs, this.channel.closed);
    this.channel.destroy();
  }

  destroy(): void {
    this.hasEnded = true;
    this.channel.destroy();
  }

  /** Over WinRM each write is a round trip, so a request leaves together with the start of its body. */
  async #write(request: string, { body }: PowerShellRequest): Promise<void> {
    const { stdin, closed } = this.channel;
    let text = request;
    for await (const line of body ? bodyLines(body()) : ['']) {
      if (this.hasEnded) return;
      if (!stdin.write(text + line)) await Promise.race([once(stdin, 'drain').catch(() => {}), closed]);
      text = '';
    }
  }

  #parse(line: string): Answer | undefined {
    if (!line.startsWith(this.tag)) return void this.#stdout.push(line);
    const [, status, ...fields] = line.replace(/\r$/, '').split(' ');
    return this.#answer(
      status as Answer['status'],
      fields.map((field) => Buffer.from(field, 'base64')),
    );
  }

  #answer(status: Answer['status'], fields: Buffer[]): Answer {
    const answer = { status, fields, stdout: this.#stdout.join('\n'), stderr: withoutClixml(this.#stderr) };
    [this.#stdout, this.#stderr] = [[], ''];
    return answer;
  }
}

function notStarted({ stdout, stderr, exitCode }: Answer): FettleError {
  const said = (stderr.trim() || stdout.trim()).slice(-1000) || `it ended with exit code ${exitCode}`;
  const hint = /language mode/i.test(said)
    ? 'fettle cannot manage a host whose policy puts PowerShell in constrained language mode'
    : 'the host needs Windows PowerShell 5.1. If it is not Windows, unset ansible_shell_type for it';
  return new Unreachable({ code: 'no-powershell', summary: `PowerShell did not start on the host: ${said}`, hint });
}
