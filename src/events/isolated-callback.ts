import { messageOf, type Report } from '../diagnostics/diagnostic.ts';
import type { CallbackContext, CallbackHandlers, CallbackPlugin } from '../plugin/callback.ts';
import type { RunEvent } from '../plugin/events.ts';

type Step = RunEvent | { readonly type: 'start' } | { readonly type: 'close' };

/** Runs one callback so that nothing it does, failing or hanging, breaks the run. */
export class IsolatedCallback {
  #handlers: CallbackHandlers = {};
  /** Set while the callback is behind the run; each later step is chained to it. */
  #backlog: Promise<void> | undefined;
  readonly #abandon = new AbortController();
  readonly #failedSteps = new Set<string>();

  constructor(
    private readonly name: string,
    private readonly plugin: CallbackPlugin,
    private readonly context: Omit<CallbackContext, 'signal'>,
    private readonly report: Report,
  ) {
    this.send({ type: 'start' });
  }

  readonly send = (step: Step): void => {
    const running = this.#backlog ? this.#backlog.then(() => this.#attempt(step)) : this.#attempt(step);
    if (!running) return;
    const backlog = running.then(() => {
      if (this.#backlog === backlog) this.#backlog = undefined;
    });
    this.#backlog = backlog;
  };

  readonly close = async (): Promise<void> => {
    this.send({ type: 'close' });
    await this.settled();
  };

  /** Resolves once the callback has handled what it has been sent. */
  async settled(): Promise<void> {
    await this.#backlog;
  }

  #attempt(step: Step): Promise<void> | undefined {
    try {
      const outcome = this.#call(step);
      if (outcome instanceof Promise) return this.#await(outcome, step);
    } catch (error) {
      this.#failed(step, error);
    }
    return undefined;
  }

  #call(step: Step): unknown {
    const handlers = this.#handlers;
    if (step.type === 'start') return this.#start();
    if (step.type === 'close') {
      this.#handlers = {};
      return handlers.close?.();
    }
    const handler = (handlers[step.type] ?? handlers.other) as CallbackHandlers['other'];
    return handler?.call(handlers, step);
  }

  #start(): unknown {
    const { signal } = this.#abandon;
    const adopt = (handlers: CallbackHandlers) => {
      if (typeof handlers !== 'object' || !handlers) throw new Error('start() must return an object of handlers');
      if (!signal.aborted) this.#handlers = handlers;
    };
    const started = this.plugin.start({ ...this.context, signal });
    return started instanceof Promise ? started.then(adopt) : adopt(started);
  }

  #await(outcome: Promise<unknown>, step: Step): Promise<void> {
    const seconds = this.context.settings.callbackTimeout;
    return new Promise((resolve) => {
      const timer = setTimeout(() => {
        this.#handlers = {};
        this.#warn('callback-hung', `took over ${seconds} s on "${step.type}", so it gets no more events`);
        this.#abandon.abort();
        resolve();
      }, seconds * 1000);
      void outcome
        .catch((error) => this.#failed(step, error))
        .then(() => {
          clearTimeout(timer);
          resolve();
        });
    });
  }

  /** One warning for each kind of event: a callback that fails on a result tends to fail on all of them. */
  #failed({ type }: Step, error: unknown): void {
    if (this.#failedSteps.has(type) || this.#abandon.signal.aborted) return;
    this.#failedSteps.add(type);
    this.#warn('callback-failed', `failed on "${type}": ${messageOf(error)}`);
  }

  #warn(code: string, what: string): void {
    this.report({ severity: 'warning', code, summary: `the callback ${this.name} ${what}` });
  }
}
