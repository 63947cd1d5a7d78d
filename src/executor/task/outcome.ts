import { type Diagnostic, FettleError, messageOf, type Span } from '../../diagnostics/diagnostic.ts';
import type { EventOf, Outcome, Status, TaskInfo } from '../../plugin/events.ts';
import { ModuleFailure } from '../../plugin/module.ts';
import { StepFailed, Unreachable } from '../../session/host.ts';
import { splitLines } from '../../text/lines.ts';
import { isTruthy } from '../../values/compare.ts';
import { listOnDemand } from '../../values/lazy-list.ts';
import { fromPlain } from '../../values/plain.ts';
import { str } from '../../values/repr.ts';
import type { Dict, Value } from '../../values/value.ts';
import type { Assignment } from '../../variables/manager.ts';
import { withoutValues } from './no-log.ts';

/** A file or role that an include asked for. */
export interface Inclusion {
  readonly args: Dict;
  /** The loop's variables, which the included tasks see. */
  readonly variables: Dict;
  readonly label?: Value;
}

/** What came of running a task, or one item of it, on one host. */
export class Execution {
  /** What `register` gets. */
  result: Dict = new Map();
  /** For a loop: its items' results, as callbacks get them. */
  shownItems: Dict[] | undefined;
  error: Diagnostic | undefined;
  /** Its failure is ignored. */
  ignored = false;
  /** Its retries ran out, but `failed_when` is false. As in Ansible, only the registered result says it failed. */
  excused = false;
  noLog = false;
  /** Under no_log, a failure may name a program or path from these. */
  writtenArgs: Dict | undefined;
  unpredictable = false;
  delegatedTo: string | undefined;
  delegateAddress: string | undefined;
  show: Outcome['show'];
  diffs: Outcome['diffs'];
  assignments: readonly Assignment[] = [];
  /** Changes to the inventory and the statistics. They too wait for the whole task to succeed. */
  effects: readonly (() => void)[] = [];
  inclusions: readonly Inclusion[] = [];
  notify: readonly string[] = [];

  get status(): Status {
    const { result } = this;
    if (isSet(result, 'unreachable')) return 'unreachable';
    if (isSet(result, 'failed') && !this.excused) return 'failed';
    if (isSet(result, 'skipped')) return 'skipped';
    return isSet(result, 'changed') ? 'changed' : 'ok';
  }

  /** Ends it with the result that an error stands for. Anything but a FettleError is a fault of fettle or a plugin. */
  failWith(error: unknown, span: Span | undefined): void {
    const diagnostic = error instanceof FettleError ? error.diagnostic : unexpected(error);
    this.error = { ...diagnostic, span: diagnostic.span ?? span };
    const msg = diagnostic.summary;
    if (error instanceof Unreachable) this.result = fromPlain({ changed: false, msg, unreachable: true });
    else this.result = withLines(fromPlain({ changed: false, ...fieldsOf(error), failed: true, msg }));
  }

  /** Gives a failure that was returned, not thrown, what a thrown one has; or takes it from one that was overruled. */
  settleFailure(span: Span | undefined): void {
    const { status } = this;
    if (status !== 'failed' && status !== 'unreachable' && !this.excused) {
      this.error = undefined;
      this.result.delete('exception');
      return;
    }
    const summary = str(this.result.get('msg') || 'the task failed');
    if (this.excused) this.error = undefined;
    else this.error ??= { severity: 'error', code: 'task-failed', summary, span };
    if (!this.result.has('msg')) this.result.set('msg', NO_REASON);
    if (!this.result.has('exception')) this.result.set('exception', NO_TRACEBACK);
  }

  /** As callbacks may see it. */
  toEvent(host: string, task: TaskInfo): EventOf<'result'> {
    const { status, delegatedTo, unpredictable, ignored, shownItems, error, show, diffs } = this;
    const result = shownItems ? new Map(this.result).set('results', shownItems) : this.result;
    const event = {
      type: 'result',
      host,
      task,
      status,
      delegatedTo,
      delegateAddress: status === 'unreachable' ? undefined : this.delegateAddress,
      unpredictable,
      ignored,
      looped: shownItems !== undefined,
      result,
      error,
      show,
      diffs,
    } as const;
    if (!this.noLog) return event;
    const hidden = error && withoutValues(error, result, this.writtenArgs);
    return { ...event, result: censor(result), error: hidden, show: undefined, diffs: undefined };
  }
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
