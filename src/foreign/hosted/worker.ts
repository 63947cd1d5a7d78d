import { readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { FettleError, messageOf } from '../../diagnostics/diagnostic.ts';
import { dumpJson } from '../../formats/json/index.ts';
import { isUndefinedVariable } from '../../template/model/undefined.ts';
import type { List, Value } from '../../values/value.ts';
import { receive } from '../messages.ts';
import type { ForeignProject } from '../project.ts';
import { decrypted } from '../questions.ts';
import { tag } from '../values.ts';

export interface CallOptions {
  /** Replies to the Python side's `ask`. What it throws is raised there, as an AnsibleError. */
  answer?(question: string, content: Value): Value | undefined | Promise<Value | undefined>;
  /** Ends the worker. The call rejects with the signal's reason, and a warning says where the plugin was. */
  readonly signal?: AbortSignal;
  /** It waits for a device, under a timeout of its own, so taking long is not suspicious. */
  readonly waits?: boolean;
}

interface Call extends CallOptions {
  resolve(value: Value): void;
  reject(error: unknown): void;
}

/** What the workers of one Python share. */
export interface Family {
  readonly project: ForeignProject;
  readonly python: string;
  /** Folders whose files are not plugins. */
  notPlugins: readonly string[];
  /** Gives the worker that `start` makes connect under the name that it is given. */
  adopt(label: string, start: (name: string) => Promise<unknown>): Promise<Worker>;
}

const SUSPICIOUS_MS = 60_000;
/** How long a process gets to write down its stack. */
const STACK_MS = 100;

/** A Python process with ansible-core imported; fettle_worker.py is the other side. Idle, it does not hold fettle open. */
export class Worker {
  /** Gets what is written to `sys.stdout` (1) and `sys.stderr` (2), which includes `Display.display`. */
  onOutput = (_descriptor: number, text: string): void => this.family.project.log(0, text.replace(/\n$/, ''));
  /** Set for those that a cancelled run still needs, to stop its commands and to report. */
  outlastsInterrupt = false;
  readonly #calls = new Map<number, Call>();
  #count = 0;
  #ending: { readonly error: unknown } | undefined;
  #watchdog: NodeJS.Timeout | undefined;

  constructor(
    private readonly family: Family,
    /** How messages name it, such as "the action plugin /path/to/file.py". */
    readonly label: string,
    private readonly socket: Socket,
    private readonly pid: number,
    private readonly stackFile: string,
  ) {
    socket.unref().on('close', () => this.#end(this.#crash()));
  }

  get hasEnded(): boolean {
    return this.#ending !== undefined;
  }

  /** Runs `module.function` of python/hosted, after the calls that came before. */
  call(name: string, args: List = [], options: CallOptions = {}): Promise<Value> {
    const { signal } = options;
    const abort = () => void this.#abort(signal?.reason);
    return new Promise<Value>((resolve, reject) => {
      signal?.throwIfAborted();
      if (this.#ending) throw this.#ending.error;
      this.#send(name, ++this.#count, args);
      this.#calls.set(this.#count, { ...options, resolve, reject });
      signal?.addEventListener('abort', abort);
      if (this.#calls.size === 1) this.#watch();
    }).finally(() => signal?.removeEventListener('abort', abort));
  }

  /** A copy of this process, with all that it has loaded. Close it after use. */
  fork(label = this.label): Promise<Worker> {
    return this.family.adopt(label, (name) => this.call('fork', [name]));
  }

  /** An idle worker ends by itself, and what it has started lives on. A busy one is killed with all that. */
  close(): void {
    this.#end(new FettleError({ code: 'python-plugin-failed', summary: `${this.label} was stopped` }));
  }

  /** The run is cancelled. */
  interrupt(): void {
    if (this.#calls.size > 0 && !this.outlastsInterrupt) this.close();
  }

  receive(line: string): void {
    receive(line, {
      project: this.family.project,
      python: this.family.python,
      resolve: (number, value) => this.#take(number)?.resolve(value),
      reject: (number, error) => this.#take(number)?.reject(error),
      answer: (number, question, content) => this.#answer(number, question, content),
      output: this.onOutput,
    });
  }

  #send(kind: string, number: number, content: Value): void {
    this.socket.write(`${dumpJson([kind, number, tag(content)])}\n`);
  }

  async #answer(number: number, question: string, content: Value): Promise<void> {
    // The time that the controller takes is not the plugin's.
    clearTimeout(this.#watchdog);
    try {
      const { answer } = this.#calls.get(number) ?? {};
      const reply =
        question === 'decrypt' ? decrypted(this.family.project, content) : await answer?.(question, content);
      this.#send('answer', number, reply ?? null);
    } catch (error) {
      this.#send('refusal', number, [isUndefinedVariable(error), messageOf(error)]);
    }
    this.#watch();
  }

  #take(number: number): Call | undefined {
    const call = this.#calls.get(number);
    this.#calls.delete(number);
    this.#watch();
    return call;
  }

  #watch(): void {
    clearTimeout(this.#watchdog);
    if (this.#calls.size === 0) return void this.socket.unref();
    this.socket.ref();
    if ([...this.#calls.values()].some(({ waits }) => waits)) return;
    this.#watchdog = setTimeout(() => this.#warnOfPlace('has been busy for a minute'), SUSPICIOUS_MS).unref();
  }

  async #warnOfPlace(what: string): Promise<void> {
    this.#signal(this.pid, 'SIGUSR2');
    await sleep(STACK_MS);
    const place = this.#place();
    const summary = `${this.label} ${what}, at ${place}`;
    if (place) this.family.project.report({ severity: 'warning', code: 'python-plugin-stuck', summary });
  }

  async #abort(error: unknown): Promise<void> {
    await this.#warnOfPlace('was stopped');
    this.#end(error);
  }

  #crash(): FettleError {
    const place = this.#calls.size > 0 ? this.#place() : undefined;
    const summary = `the Python that ran ${this.label} ended unexpectedly`;
    return new FettleError({ code: 'python-plugin-failed', summary, hint: place && `at ${place}` });
  }

  /** The innermost line of a plugin in the last stack that Python's faulthandler wrote. */
  #place(): string | undefined {
    if (this.#ending) return undefined;
    const stacks = readFileSync(this.stackFile, { encoding: 'utf8', flag: 'a+' }).split('(most recent call first)');
    const frames = [...(stacks.at(-1) ?? '').matchAll(/File "(\/.*)", line (\d+)/g)];
    const isPlugin = (path = '') =>
      path.includes('/ansible_collections/') || !this.family.notPlugins.some((folder) => path.startsWith(folder));
    return frames
      .find(([, path]) => isPlugin(path))
      ?.slice(1)
      .join(':');
  }

  #signal(target: number, signal: NodeJS.Signals): void {
    try {
      if (!this.#ending) process.kill(target, signal);
    } catch {
      // It has just ended.
    }
  }

  #end(error: unknown): void {
    if (this.#ending) return;
    if (this.#calls.size > 0) this.#signal(-this.pid, 'SIGKILL');
    this.#ending = { error };
    this.socket.destroy();
    for (const number of this.#calls.keys()) this.#take(number)?.reject(error);
    void rm(this.stackFile, { force: true });
  }
}
