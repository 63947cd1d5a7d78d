// Matches that may take long. Each is given a moment here, and is then finished beside the rest of the run.
import { type Context, createContext, Script } from 'node:vm';
import { FettleError } from '../../diagnostics/diagnostic.ts';
import { breathe, now } from '../../pacing/event-loop.ts';
import { type Pacer, Pause, runningPacer } from '../../pacing/pacer.ts';
import { hasDeadline, timeLeft } from '../../pacing/slices.ts';
import type { Search } from './interpret.ts';
import type { Found } from './syntax.ts';

/** For all the slow matches of one piece of work, unless a timeout is running. */
const PATIENCE_MS = 30_000;
/** Where the caller cannot wait, the whole run does. */
const BLOCKING_PATIENCE_MS = 2000;
const CHARACTERS_PER_MS = 100_000;
const STEPS_PER_LOOK = 10_000;

interface Attempt {
  /** The pattern and the place that it starts from. */
  readonly key: string;
  readonly text: string;
  /** Undefined when the time was too short. */
  within(milliseconds: number): Found | null | undefined;
  /** `clock` counts the time that it works, and throws when that is too long. */
  finish(signal: AbortSignal | undefined, clock: (milliseconds: number) => void): Promise<Found | null>;
}

interface Finished {
  spent: number;
  /** By key and then by text. Each gives the match, or throws what matching threw. */
  readonly answers: Map<string, Map<string, () => Found | null>>;
}

const finished = new WeakMap<Pacer, Finished>();

function runaway(milliseconds: number, hint: string): FettleError {
  const summary = `a regular expression was still matching after ${milliseconds / 1000} seconds`;
  return new FettleError({
    code: 'runaway-regex',
    summary,
    hint: `look for a repeat inside a repeat, as in (a+)+${hint}`,
  });
}

function match({ key, text, within, finish }: Attempt): Found | null {
  const pacer = runningPacer();
  const known = pacer && finished.get(pacer)?.answers.get(key)?.get(text);
  if (known) return known();
  const moment = Math.max(10, Math.min(timeLeft(), 200)) + Math.min(text.length / CHARACTERS_PER_MS, 500);
  const found = within(pacer ? Math.ceil(moment) : BLOCKING_PATIENCE_MS);
  if (found !== undefined) return found;
  if (!pacer) throw runaway(BLOCKING_PATIENCE_MS, '');

  throw new Pause(async (signal) => {
    const record = finished.get(pacer) ?? { spent: 0, answers: new Map() };
    finished.set(pacer, record);
    const clock = (milliseconds: number) => {
      record.spent += milliseconds;
      if (record.spent > PATIENCE_MS && !hasDeadline(signal)) {
        throw runaway(PATIENCE_MS, '; to allow it longer, give the task a "timeout"');
      }
    };
    const answer = await finish(signal, clock).then(
      (outcome) => () => outcome,
      (error) => () => {
        throw error;
      },
    );
    record.answers.set(key, (record.answers.get(key) ?? new Map()).set(text, answer));
  });
}

/** Finishes a search of the interpreter's, which can stop between any two steps. */
export function finishSearch(search: Search, key: string, text: string): Found | null {
  function within(milliseconds: number) {
    const end = now() + milliseconds;
    let found = search(STEPS_PER_LOOK);
    while (found === undefined && now() < end) found = search(STEPS_PER_LOOK);
    return found;
  }
  async function finish(signal: AbortSignal | undefined, clock: (milliseconds: number) => void) {
    for (;;) {
      await breathe(signal);
      const start = now();
      const found = search(STEPS_PER_LOOK);
      if (found !== undefined) return found;
      clock(now() - start);
    }
  }
  return match({ key, text, within, finish });
}

/** `regExp.exec`. Nothing of ours can stop that, so V8 is asked to, and a thread then starts it again. */
export function execCarefully(regExp: RegExp, text: string): Found | null {
  const from = regExp.lastIndex;
  return match({
    key: `${from} ${regExp}`,
    text,
    within: (milliseconds) => watch(milliseconds, () => regExp.exec(text)),
    finish: async (signal, clock) => (await import('./thread.ts')).execInThread({ regExp, text, from }, signal, clock),
  });
}

let watched: { script: Script; context: Context } | undefined;

/** Undefined when V8 stopped `work`. That runs no `finally`, so `work` must do nothing but match. */
export function watch<T>(timeout: number, work: () => T): T | undefined {
  watched ??= { script: new Script('work()'), context: createContext() };
  const { script, context } = watched;
  context.work = work;
  try {
    return script.runInContext(context, { timeout, displayErrors: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  } finally {
    context.work = undefined;
  }
}
