import { setTimeout as sleep } from 'node:timers/promises';
import { CommandRefused, type SendOptions } from 'fettle/internal';
import { type Channel, ModuleFailure } from 'fettle/plugin';
import { type Reading, Response } from './response.ts';

export interface Patience extends Reading {
  readonly signal: AbortSignal;
  readonly seconds: number;
  /** Starts the message for when they have passed. */
  readonly timer: 'command' | 'connect';
  /** How long the device must be silent after every prompt, if the user has said so. */
  readonly silenceMs?: number;
}

/** Text that looks like a prompt may be output that was cut there. It is believed after this much silence. */
const SILENCE_MS = 100;
/** The same, for a prompt that may belong to an earlier command. */
const LONG_SILENCE_MS = 1000;
const MOST_UNREAD = 1 << 20;
/** After these a device may show several prompts. */
const SEVERAL_PROMPTS = /[\0-\x1f?]/;

/** One login's commands and responses. Whatever leaves the two out of step ends it, so nothing is ever sent again. */
export class Dialogue {
  prompt = '';
  /** The last command was refused, or not answered. */
  hasFailed = false;
  #echoes = false;
  /** The last command may have more prompts to come. */
  #mayLag = false;
  /** What has come for commands that were sent without waiting. Undefined if there are none. */
  #unread: string | undefined;
  #listener: { hear(text: string): void; fail(error: unknown): void } | undefined;
  #ending: string | undefined;

  constructor(private readonly channel: Channel) {
    channel.stdout.setEncoding('utf8').on('data', (text: string) => {
      if (this.#listener) this.#listener.hear(text);
      else if (this.#unread !== undefined) this.#unread = this.#unread.slice(-MOST_UNREAD) + text;
    });
    channel.stderr.resume();
    void channel.closed.then((loss) => {
      this.#ending ??= loss?.message ?? 'the device closed the connection';
      const hint = this.prompt ? 'the command may have run, so it was not sent again' : undefined;
      this.#listener?.fail(new ModuleFailure(this.#ending, {}, hint));
    });
  }

  get isOver(): boolean {
    return this.#ending !== undefined;
  }

  /** Without a command, it only waits for a prompt. */
  async exchange(command: string | undefined, options: SendOptions, patience: Patience): Promise<string> {
    patience.signal.throwIfAborted();
    if (this.#ending) throw new ModuleFailure(`nothing more was sent, since ${this.#ending}`);
    this.hasFailed = false;
    if (command !== undefined) this.channel.stdin.write(`${command}\r`);
    if (options.sendOnly) {
      this.#unread ??= '';
      return '';
    }
    try {
      return await this.#listen(command ?? '', options, patience);
    } catch (error) {
      this.hasFailed = true;
      if (!(error instanceof CommandRefused)) this.#end('an earlier command was not answered');
      throw error;
    }
  }

  async close(): Promise<void> {
    // A device drops the input that it has not read yet.
    if (this.#unread !== undefined && !this.isOver) await sleep(SILENCE_MS);
    this.#end('the connection was closed');
  }

  #end(reason: string): void {
    this.#ending ??= reason;
    this.#listener?.fail(new ModuleFailure(reason));
    this.channel.destroy();
  }

  #listen(command: string, options: SendOptions, patience: Patience): Promise<string> {
    const { signal, seconds, timer } = patience;
    const response = new Response(command, options, patience, this.#echoes);
    const unread = this.#unread;
    const mayBeStale = unread !== undefined || this.#mayLag;
    [this.#unread, this.#mayLag] = [undefined, SEVERAL_PROMPTS.test(command)];
    let silence: NodeJS.Timeout | undefined;
    let cleanUp = () => {};
    return new Promise<() => string>((resolve, reject) => {
      const hear = (text: string) => {
        clearTimeout(silence);
        silence = undefined;
        const keys = response.add(text);
        if (keys !== undefined) return void this.channel.stdin.write(keys);
        const { prompt } = response;
        if (prompt === undefined) return;
        const { isEchoed, isEmpty, output } = response.read();
        const accept = () => {
          [this.prompt, this.#listener] = [prompt, undefined];
          this.#echoes ||= isEchoed && command.trim() !== '';
          resolve(output);
        };
        const lacksEcho = this.#echoes && command.trim() !== '' && !isEchoed;
        const isSure = this.#isFamiliar(prompt) && !lacksEcho && !mayBeStale && !this.#mayLag;
        const needed = isSure ? 0 : lacksEcho && (mayBeStale || isEmpty) ? LONG_SILENCE_MS : SILENCE_MS;
        const wait = patience.silenceMs ?? needed;
        if (wait === 0) return accept();
        // A busy controller runs its timers before it reads what has arrived meanwhile.
        const waited = setTimeout(() => setImmediate(() => silence === waited && accept()), wait);
        silence = waited;
      };
      const timeOut = () => {
        const summary = `${timer} timeout triggered, timeout value is ${seconds} secs.`;
        const heard = response.lastWords ? `the device last said: ${response.lastWords}` : 'the device said nothing';
        reject(new ModuleFailure(summary, {}, `${heard}; if it is only slow, raise ansible_${timer}_timeout`));
      };
      const deadline = setTimeout(() => setImmediate(timeOut), seconds * 1000);
      const abort = () => reject(signal.reason);
      signal.addEventListener('abort', abort);
      cleanUp = () => {
        for (const pending of [deadline, silence]) clearTimeout(pending);
        signal.removeEventListener('abort', abort);
        [silence, this.#listener] = [undefined, undefined];
      };
      this.#listener = {
        fail: reject,
        hear(text) {
          try {
            hear(text);
          } catch (error) {
            reject(error);
          }
        },
      };
      if (unread) this.#listener.hear(unread);
    })
      .finally(() => cleanUp())
      .then((output) => output());
  }

  /** Whether it has the device's name, as the last prompt did: `r1(config-if)#` after `r1#`. */
  #isFamiliar(prompt: string): boolean {
    if (this.prompt === '' || prompt === this.prompt) return this.prompt !== '';
    const nameIn = (text: string) => /^([^\s(>#$%]+?)(:~)?(\([^)]*\))*[>#$%] ?$/.exec(text)?.[1];
    return nameIn(prompt) !== undefined && nameIn(prompt) === nameIn(this.prompt);
  }
}
