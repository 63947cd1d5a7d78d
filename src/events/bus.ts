import { type Diagnostic, diagnosticKey, FettleError } from '../diagnostics/diagnostic.ts';
import type { Emit, RunEvent } from '../plugin/events.ts';
import type { Printer } from '../plugin/hosted-callback.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { Dict } from '../values/value.ts';
import { LiveLines } from './masking/live-lines.ts';
import { maskDiagnostic } from './masking/mask-diagnostic.ts';
import { maskEvent, revealDebug } from './masking/mask-event.ts';
import { maskDict } from './masking/mask-value.ts';
import { withoutWrittenPasswords } from './masking/mask-written.ts';
import { Masker } from './masking/masker.ts';

export interface Subscription {
  /** Receive unmasked what a `debug` task was asked to print. */
  readonly revealsDebug?: boolean;
  /** Awaited when the bus closes. */
  readonly close?: () => Promise<void>;
  /** The others may still print through it when they close. */
  readonly closesLast?: boolean;
}

/** Carries a run's events to its listeners, and is the one place where their secrets are masked. */
export class EventBus {
  /** Set when the callback that prints the run does so from another process. */
  printer: Printer | undefined;
  #masker: Masker | undefined;
  readonly #subscribers: (Subscription & { listener: Emit })[] = [];
  readonly #reported = new Set<string>();
  /** Messages from before the run began, kept for listeners that could not subscribe yet. */
  #early: RunEvent[] | undefined = [];
  #liveLines: LiveLines | undefined;

  constructor({ secrets }: { secrets: Secrets }) {
    this.#masker = Masker.of(secrets);
  }

  /** Turns masking off. */
  showSecrets(): void {
    this.#masker = undefined;
  }

  /** An error that ends the run, as a caller may see it. */
  masked(error: unknown): unknown {
    if (!this.#masker || !(error instanceof FettleError)) return error;
    return new FettleError(maskDiagnostic(error.diagnostic, this.#masker), error.exitCode);
  }

  /** Variables that a callback has looked up, as it may see them. */
  maskedVariables(variables: Dict): Dict {
    return this.#masker ? maskDict(variables, this.#masker, 'variables') : variables;
  }

  maskedWritten(written: Dict): Dict {
    return this.#masker ? this.maskedVariables(withoutWrittenPasswords(written)) : written;
  }

  readonly emit: Emit = (event) => {
    if (event.type === 'diagnostic' && this.#isRepeat(event.diagnostic)) return;
    if (event.type === 'diagnostic' || event.type === 'log') this.#early?.push(event);
    else this.#early = undefined;

    if (event.type === 'output') {
      this.#liveLines ??= new LiveLines(this.#masker);
      const lines = this.#liveLines.add(event);
      if (lines) this.#deliver(lines);
      return;
    }
    if (this.#liveLines && 'result' in event) {
      for (const rest of this.#liveLines.finish(event.host)) this.#deliver(rest);
    }
    this.#deliver(event);
  };

  subscribe(listener: Emit, subscription: Subscription = {}): void {
    this.#subscribers.push({ ...subscription, listener });
    for (const event of [...(this.#early ?? [])]) listener(this.#mask(event));
  }

  /** Waits for the listeners that still have work to do. */
  async close(): Promise<void> {
    for (const isLast of [false, true]) {
      await Promise.all(this.#subscribers.map(({ close, closesLast = false }) => closesLast === isLast && close?.()));
    }
    this.#subscribers.length = 0;
  }

  #deliver(event: RunEvent): void {
    const masked = this.#mask(event);
    for (const { listener, revealsDebug } of this.#subscribers) {
      listener(revealsDebug && masked !== event ? revealDebug(masked, event) : masked);
    }
  }

  #mask(event: RunEvent): RunEvent {
    const masker = this.#masker;
    const quotesSource = event.type === 'diagnostic' || ('error' in event && event.error !== undefined);
    return masker && (quotesSource || !masker.secrets.isEmpty) ? maskEvent(event, masker) : event;
  }

  #isRepeat(diagnostic: Diagnostic): boolean {
    const known = this.#reported.size;
    return this.#reported.add(diagnosticKey(diagnostic)).size === known;
  }
}
