import { openSync } from 'node:fs';
import type { CompleterResult, Interface } from 'node:readline';
import { ExitCode, FettleError } from '../../diagnostics/diagnostic.ts';
import { unlessAborted } from '../../helpers/concurrency.ts';
import type { Terminal } from '../../plugin/controller.ts';
import { escapeControls } from '../display/escape.ts';
import type { Screen } from '../display/screen.ts';
import { isTerminal } from '../display/writer.ts';

type Question = NonNullable<Parameters<Terminal['ask']>[1]> & { readonly editing?: LineEditing };

interface LineEditing {
  /** Newest first. The answer is added to it. */
  readonly history: string[];
  /** The candidates for Tab, and the text that they would replace. */
  complete(typed: string): Promise<CompleterResult>;
}

const LINES_REMEMBERED = 1000;

export const interruption = () =>
  new FettleError({ code: 'interrupted', summary: 'User interrupted execution' }, ExitCode.interrupted);

/** Asks on the terminal, one question at a time. Without one, answers are lines of standard input, as for Ansible. */
export class ConsoleTerminal implements Terminal {
  /** Whether a prompt is on the screen. */
  isAsking = false;
  /** Set while Ctrl-C would cut a wait short, and not end the run. */
  onCtrlC: (() => void) | undefined;
  #turn: Promise<unknown> = Promise.resolve();
  /** Lines that were typed or pasted ahead of their question. */
  readonly #typedAhead: string[] = [];
  #pipedLines: AsyncIterator<string> | undefined;

  constructor(
    private readonly screen: Screen,
    private readonly interrupter: () => AbortController,
  ) {}

  get interactive(): boolean {
    return isTerminal('stdin');
  }

  ask(prompt: string, question: Question = {}): Promise<string | undefined> {
    const answer = this.#turn.then(() => this.#ask(escapeControls(prompt), question));
    this.#turn = answer.catch(() => {});
    return answer;
  }

  async skippable(waiting: Promise<void>): Promise<void> {
    const pressed = new Promise<'pressed'>((resolve) => {
      this.onCtrlC = () => resolve('pressed');
    });
    const first = await Promise.race([waiting, pressed]).finally(() => {
      this.onCtrlC = undefined;
    });
    if (first !== 'pressed') return;
    if (/^\s*c/i.test((await this.ask('Enter C to continue the play, or A to abort it: ')) ?? '')) return;
    this.interrupter().abort(interruption());
    throw interruption();
  }

  discardTypedAhead(): void {
    this.#typedAhead.length = 0;
  }

  async #ask(prompt: string, { hidden = false, signal, editing }: Question): Promise<string | undefined> {
    const stop = AbortSignal.any([this.interrupter().signal, ...(signal ? [signal] : [])]);
    stop.throwIfAborted();
    this.isAsking = true;
    this.screen.flush();
    try {
      // A password is asked on the terminal even when standard input carries data.
      const device = hidden || this.interactive ? openTerminal() : undefined;
      return await (device
        ? this.#askOn(device, prompt, { hidden, editing }, stop)
        : this.#askOnPipe(prompt, hidden, stop));
    } finally {
      this.isAsking = false;
    }
  }

  async #askOn(
    device: Device,
    prompt: string,
    { hidden, editing }: Question,
    stop: AbortSignal,
  ): Promise<string | undefined> {
    const [{ createInterface }, tty] = await Promise.all([import('node:readline/promises'), import('node:tty')]);
    const [input, output] = [new tty.ReadStream(device.input), new tty.WriteStream(device.output)];
    const reader = createInterface({
      input,
      output: hidden ? undefined : output,
      terminal: true,
      history: editing?.history,
      historySize: editing ? LINES_REMEMBERED : 0,
      completer: editing && ((typed: string) => editing.complete(typed).catch((): CompleterResult => [[], typed])),
      prompt,
    });
    reader.on('SIGINT', () => this.interrupter().abort(interruption()));
    if (hidden) output.write(prompt);
    else reader.prompt();
    const waits = this.#typedAhead.length === 0;
    let answer: string | undefined;
    try {
      if (waits) await unlessAborted(this.#readLines(reader), stop);
      answer = this.#typedAhead.shift();
      return answer;
    } finally {
      if (editing && !waits) output.write(escapeControls(answer ?? ''));
      if (hidden || !waits || answer === undefined) output.write('\n');
      reader.close();
      input.destroy();
      output.destroy();
    }
  }

  #readLines(reader: Interface): Promise<void> {
    return new Promise((resolve) => {
      reader.on('close', resolve).on('line', (line) => {
        this.#typedAhead.push(line);
        resolve();
      });
    });
  }

  async #askOnPipe(prompt: string, hidden: boolean, stop: AbortSignal): Promise<string | undefined> {
    const { createInterface } = await import('node:readline');
    this.#pipedLines ??= createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })[
      Symbol.asyncIterator
    ]();
    this.screen.write(prompt, { stderr: hidden });
    const line = await unlessAborted(this.#pipedLines.next(), stop);
    if (hidden) this.screen.write('\n', { stderr: true });
    return line.done ? undefined : line.value;
  }
}

interface Device {
  readonly input: number;
  readonly output: number;
}

/** Undefined when the process has no terminal at all, as under cron. */
function openTerminal(): Device | undefined {
  for (const path of ['/dev/tty', ...(isTerminal('stdin') ? ['/dev/stdin'] : [])]) {
    try {
      return { input: openSync(path, 'r'), output: openSync(path, 'w') };
    } catch {
      // After setsid or su, standard input can be a terminal that /dev/tty does not reach.
    }
  }
  return undefined;
}
