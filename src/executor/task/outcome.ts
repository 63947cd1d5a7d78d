import { type Diagnostic, FettleError, messageOf, type Span } from '../../diagnostics/diagnostic.ts';
import type { Addition } from '../../inventory/additions.ts';
import type { EventOf, Outcome, Status } from '../../plugin/events.ts';
import { ModuleFailure } from '../../plugin/module.ts';
import { StepFailed, Unreachable } from '../../session/host.ts';
import { splitLines } from '../../text/lines.ts';
import { isTruthy } from '../../values/compare.ts';
import { listOnDemand } from '../../values/lazy-list.ts';
import { fromPlain } from '../../values/plain.ts';
import { str } from '../../values/repr.ts';
import type { Dict, Value } from '../../values/value.ts';
import type { Assignment } from '../../variables/manager.ts';
import type { Job } from './job.ts';
import { withoutValues } from './no-log.ts';

/** What `set_stats` adds to the recap. */
export interface CustomStats {
  readonly kind: 'stats';
  /** Undefined for figures of the whole run. */
  readonly host?: string;
  readonly data: Dict;
  readonly aggregate: boolean;
}

/** A file or role that an include asked for. */
export interface Inclusion {
  /** Without `apply`, which stays as it is written in the task. */
  readonly args: Dict;
  /** The loop's variables, which the included tasks see. */
  readonly variables: Dict;
  /** The position of its item in the loop. */
  readonly index?: number;
  readonly label?: Value;
}

/**
 * What came of running a task, or one item of it, on one host. It is plain data, and all that a task can change in the
 * run: a copy that is read back from a file does the same to the run as the original.
 */
export interface TaskOutcome {
  /** What `register` gets. */
  result: Dict;
  /** What a `register` mapping gives each name; undefined where it could not be evaluated. */
  registered?: Map<string, Value | undefined>;
  /** For a loop: its items' results, as callbacks get them. */
  shownItems?: Dict[];
  error?: Diagnostic;
  /** Its failure is ignored. */
  ignored: boolean;
  /** Its retries ran out, but `failed_when` is false. As in Ansible, only the registered result says it failed. */
  excused: boolean;
  noLog: boolean;
  unpredictable: boolean;
  /** Its handlers are due though it changed nothing: a real run of this plan may, or it did before the run was resumed. */
  mayChange?: boolean;
  /** No `rescue` takes its failure. */
  isFinal?: boolean;
  delegatedTo?: string;
  delegateAddress?: string;
  show?: Outcome['show'];
  diffs?: Outcome['diffs'];
  /** These take effect only if the whole task succeeds. */
  assignments: readonly Assignment[];
  updates: (Addition | CustomStats)[];
  inclusions: readonly Inclusion[];
  notify: readonly string[];
}

export const newOutcome = (): TaskOutcome => ({
  result: new Map(),
  ignored: false,
  excused: false,
  noLog: false,
  unpredictable: false,
  assignments: [],
  updates: [],
  inclusions: [],
  notify: [],
});

export function statusOf({ result, excused }: TaskOutcome): Status {
  if (isSet(result, 'unreachable')) return 'unreachable';
  if (isSet(result, 'failed') && !excused) return 'failed';
  if (isSet(result, 'skipped')) return 'skipped';
  return isSet(result, 'changed') ? 'changed' : 'ok';
}

export const isBroken = (outcome: TaskOutcome): boolean => ['failed', 'unreachable'].includes(statusOf(outcome));

/** The result that an error stands for. Anything but a FettleError is a fault of fettle or a plugin. */
export function failureOf(error: unknown, span?: Span): Pick<TaskOutcome, 'result' | 'error'> {
  const diagnostic = error instanceof FettleError ? error.diagnostic : unexpected(error);
  const msg = diagnostic.summary;
  const result =
    error instanceof Unreachable
      ? fromPlain({ changed: false, msg, unreachable: true })
      : withLines(fromPlain({ changed: false, ...fieldsOf(error), failed: true, msg }));
  return { result, error: { ...diagnostic, span: diagnostic.span ?? span } };
}

/** Gives a failure that was returned, not thrown, what a thrown one has; or takes it from one that was overruled. */
export function settleFailure(outcome: TaskOutcome, span: Span | undefined): void {
  const { result, excused } = outcome;
  if (!isBroken(outcome) && !excused) {
    outcome.error = undefined;
    result.delete('exception');
    return;
  }
  const summary = str(result.get('msg') || 'the task failed');
  if (excused) outcome.error = undefined;
  else outcome.error ??= { severity: 'error', code: 'task-failed', summary, span };
  if (!result.has('msg')) result.set('msg', NO_REASON);
  if (!result.has('exception')) result.set('exception', NO_TRACEBACK);
}

/** As callbacks may see it. */
export function resultEvent(outcome: TaskOutcome, job: Pick<Job, 'task' | 'info'>, host: string): EventOf<'result'> {
  const { delegatedTo, unpredictable, ignored, shownItems, error, show, diffs } = outcome;
  const status = statusOf(outcome);
  const result = shownItems ? new Map(outcome.result).set('results', shownItems) : outcome.result;
  const event = {
    type: 'result',
    host,
    task: job.info,
    status,
    delegatedTo,
    delegateAddress: status === 'unreachable' ? undefined : outcome.delegateAddress,
    unpredictable,
    ignored,
    looped: shownItems !== undefined,
    result,
    error,
    show,
    diffs,
  } as const;
  if (!outcome.noLog) return event;
  const hidden = error && withoutValues(error, result, job.task.invocation.args);
  return { ...event, result: censor(result), error: hidden, show: undefined, diffs: undefined };
}

export const isSet = (result: Dict, key: string): boolean => {
  const value = result.get(key) ?? false;
  return typeof value === 'boolean' ? value : isTruthy(value);
};

/** Playbooks test for the keys that hold this, though its text says nothing. */
export const NO_TRACEBACK = '(traceback unavailable)';

/** A `rescue` reads `ansible_failed_result.msg` whatever failed. */
const NO_REASON = 'Task failed: Action failed: Unknown error.';
export const HIDDEN_LABEL = '(censored due to no_log)';
const HIDDEN_RESULT = "the output has been hidden due to the fact that 'no_log: true' was specified for this result";

export function censor(result: Dict): Dict {
  const harmless = ['attempts', 'changed', 'retries'].filter((key) => typeof (result.get(key) ?? '') !== 'string');
  const censored: Dict = new Map([['censored', HIDDEN_RESULT]]);
  for (const key of harmless) censored.set(key, result.get(key) ?? null);
  const items = result.get('results');
  if (Array.isArray(items) && items.every((item) => item instanceof Map)) censored.set('results', items.map(censor));
  return censored;
}

function unexpected(error: unknown): Diagnostic {
  const place = error instanceof Error ? error.stack?.match(/^\s+at (.*)$/m)?.[1] : undefined;
  const hint = `this is a fault in fettle or in a plugin${place ? `, at ${place}` : ''}`;
  return { severity: 'error', code: 'unexpected', summary: `unexpected error: ${messageOf(error)}`, hint };
}

function fieldsOf(error: unknown) {
  if (error instanceof ModuleFailure) return error.fields;
  if (!(error instanceof StepFailed)) return {};
  const { rc, stdout, stderr } = error.reply;
  return { rc, stdout, stderr };
}

/** Short lines take many times the memory of their text, and few playbooks read those of a large output. */
const LONGEST_SPLIT_AT_ONCE = 8 << 20;

export function withLines(result: Dict): Dict {
  for (const [stream, lines] of [
    ['stdout', 'stdout_lines'],
    ['stderr', 'stderr_lines'],
  ] as const) {
    const text = result.get(stream);
    if (typeof text !== 'string' || result.has(lines)) continue;
    result.set(lines, text.length > LONGEST_SPLIT_AT_ONCE ? listOnDemand(() => splitLines(text)) : splitLines(text));
  }
  return result;
}
