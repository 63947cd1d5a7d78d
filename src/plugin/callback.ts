import type { Settings } from '../config/settings.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { EventOf, EventType, Outcome, RunEvent } from './events.ts';

/** What a piece of text means. The `[colors]` settings choose the colour of each. */
export type Tone =
  | 'ok'
  | 'changed'
  | 'skip'
  | 'error'
  | 'unreachable'
  | 'warn'
  | 'deprecate'
  | 'debug'
  | 'verbose'
  | 'included'
  | 'diffAdd'
  | 'diffRemove'
  | 'diffLines';

export interface Styled {
  readonly text: string;
  readonly tone?: Tone;
}

export interface PrintOptions {
  readonly tone?: Tone;
  readonly stderr?: boolean;
  /** By default a message goes both to the screen and to `log_path`. */
  readonly only?: 'screen' | 'log';
}

/** Where callbacks write. Control characters are shown as escapes, so text from a host is safe to print. */
export interface Display {
  /** The width of a banner. */
  readonly columns: number;
  /** Whether standard output is a terminal. Programs read what goes to a pipe or a file. */
  readonly isTerminal?: boolean;
  /** One message, which gets a final line break unless it has one. */
  print(message: string | readonly Styled[], options?: PrintOptions): void;
  /** A blank line, then the title padded with stars. */
  banner(title: string): void;
  /** Shows a problem with its place in the source, on standard error unless `stderr` is false. */
  diagnostic(diagnostic: Diagnostic, options?: { readonly stderr?: boolean }): void;
}

/** What a callback is given when a run starts. */
export interface CallbackContext {
  readonly display: Display;
  readonly settings: Settings;
  /** Aborted when the callback has hung and is given up: close its sockets. */
  readonly signal: AbortSignal;
}

/**
 * Handlers are called in the order of events, with secrets masked. When one returns a promise, later events wait for
 * it in a queue while the run carries on.
 */
export type CallbackHandlers = { readonly [Type in EventType]?: (event: EventOf<Type>) => unknown } & {
  /** Receives each event that has no handler of its own. */
  readonly other?: (event: RunEvent) => unknown;
  /** After the last event. */
  readonly close?: () => unknown;
};

export interface CallbackPlugin {
  /** One sentence, for `fettle-doc`. */
  readonly doc: string;
  /** It prints the run, and is chosen by `stdout_callback`. Only one such callback runs. */
  readonly stdout?: boolean;
  /** A user's callback runs as soon as it is found, unless it asks to be named in `callbacks_enabled`. */
  readonly needsEnabling?: boolean;
  /** Called once for each run. */
  start(context: CallbackContext): CallbackHandlers | Promise<CallbackHandlers>;
}

/** Makes a callback, which receives a run's events. */
export function defineCallback(callback: CallbackPlugin): CallbackPlugin {
  return callback;
}

/** Whether a result says that the host differs from the playbook. Changes to the inventory in memory do not. */
export function isDrift({ status, task }: Outcome): boolean {
  return status === 'changed' && task.gives !== 'inventory';
}
