import { FettleError, messageOf, type Report } from '../../../diagnostics/diagnostic.ts';
import { str } from '../../../values/repr.ts';
import type { Dict, List, Value } from '../../../values/value.ts';
import type { CallOptions, Worker } from '../worker.ts';

interface FeedOptions extends Pick<CallOptions, 'answer'> {
  readonly report: Report;
  /** How long one event may take. */
  readonly seconds: number;
}

/** Hands messages to a callback's worker in order, as many at a time as have piled up. Nobody has to wait for it. */
export class Feed {
  /** False once the callback has crashed or hung. */
  isOpen = true;
  readonly #queue: List[] = [];
  readonly #failedMethods = new Set<string>();
  #draining: Promise<void> | undefined;

  constructor(
    private readonly worker: Worker,
    private readonly options: FeedOptions,
  ) {}

  readonly add = (message: List): void => {
    if (!this.isOpen) return;
    this.#queue.push(message);
    this.#draining ??= this.#drain();
  };

  async caughtUp(): Promise<void> {
    await this.#draining;
  }

  /** A copy of the callback's process, once it has dealt with all events so far. */
  async fork(label: string): Promise<Worker | undefined> {
    await this.caughtUp();
    return this.isOpen ? this.worker.fork(label) : undefined;
  }

  /** Rejects if it takes too long, and the worker is then gone. */
  async call(name: string, args: List): Promise<Value> {
    const { seconds, answer } = this.options;
    const patience = new AbortController();
    const giveUp = () =>
      patience.abort(
        new FettleError({
          code: 'callback-hung',
          summary: `it took over ${seconds} s on one event`,
          hint: 'if it is only slow, raise the callback_timeout setting',
        }),
      );
    const timer = setTimeout(giveUp, seconds * 1000);
    return this.worker.call(`fettle_callback.${name}`, args, { answer, signal: patience.signal }).finally(() => {
      clearTimeout(timer);
    });
  }

  async #drain(): Promise<void> {
    try {
      // The worker reports back several times a second, with how much it has left.
      for (let left = 0; left + this.#queue.length > 0; ) {
        const [count, failures] = (await this.call('feed', [this.#queue.splice(0)])) as [number, Dict[]];
        left = count;
        for (const failure of failures) this.#failed(failure);
      }
    } catch (error) {
      this.isOpen = false;
      const { code = 'callback-failed', hint } = error instanceof FettleError ? error.diagnostic : {};
      this.#warn(code, `gets no more events: ${messageOf(error)}`, hint);
    }
    this.#draining = undefined;
  }

  /** One warning for each method: one that fails on a result tends to fail on all of them. */
  #failed(failure: Dict): void {
    const [method = '', cause, place] = ['method', 'message', 'place'].map((key) => str(failure.get(key) ?? ''));
    if (this.#failedMethods.has(method)) return;
    this.#failedMethods.add(method);
    this.#warn('callback-failed', `failed in ${method}: ${cause}`, place ? `at ${place}` : undefined);
  }

  #warn(code: string, what: string, hint?: string): void {
    this.options.report({ severity: 'warning', code, summary: `${this.worker.label} ${what}`, hint });
  }
}
