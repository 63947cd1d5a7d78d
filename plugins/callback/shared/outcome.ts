import {
  asWritten,
  coreName,
  type PlayInfo,
  type PrintOptions,
  renderDiffs,
  type Status,
  type Styled,
  type TaskInfo,
  type Tone,
} from 'fettle/internal';
import { type CallbackContext, type Display, type EventOf, type Outcome, str } from 'fettle/plugin';
import type { ResultFormat } from './format.ts';

export const STATUS_TONES: Readonly<Record<Status, Tone>> = {
  ok: 'ok',
  changed: 'changed',
  failed: 'error',
  skipped: 'skip',
  unreachable: 'unreachable',
};

/** How the terse callbacks name each status. */
export const STATUS_WORDS: Readonly<Record<Status, string>> = {
  ok: 'SUCCESS',
  changed: 'CHANGED',
  failed: 'FAILED',
  skipped: 'SKIPPED',
  unreachable: 'UNREACHABLE',
};

export function hostLabel(outcome: Pick<Outcome, 'host' | 'delegatedTo' | 'delegateAddress'>): string {
  const { host, delegatedTo, delegateAddress } = outcome;
  if (!delegatedTo || delegatedTo === host) return host;
  return `${host} -> ${delegatedTo}${delegateAddress ? `(${delegateAddress})` : ''}`;
}

/** A field of the result as text; empty when it is missing. */
export const field = ({ result }: Pick<Outcome, 'result'>, key: string): string => str(result.get(key) ?? '');

/** Whether the result is a program's output, which the terse callbacks print as it is. */
export function isProgramOutput({ task, result }: Outcome): boolean {
  const runsProgram = ['command', 'shell', 'raw'].includes(coreName(task.action));
  return runsProgram && !result.has('ansible_job_id') && !result.has('module_stderr');
}

/** Under the other strategies, hosts run at their own pace. */
export const isLockstep = ({ strategy }: PlayInfo): boolean => !/(^|\.)(free|host_pinned)$/.test(strategy);

export const isInclude = (task: TaskInfo): boolean =>
  ['include_tasks', 'include_role', 'include'].includes(coreName(task.action));

/** The task's arguments as written: "a=1, b=2". */
export function describeArguments({ args }: TaskInfo): string {
  return Array.from(args ?? [], ([key, value]) => `${str(key)}=${str(asWritten(value))}`).join(', ');
}

/** Prints the diffs of a result that changed something. */
export function printDiffs(outcome: Outcome, format: ResultFormat, { display, settings }: CallbackContext): void {
  if (!outcome.diffs || outcome.status !== 'changed') return;
  const lines = renderDiffs(outcome.diffs, format, settings.diffContext);
  if (lines.length > 0) display.print(lines);
}

/** Prints a running command's lines, each after its host. */
export function printLive(display: Display, { host, stream, text }: EventOf<'output'>, options?: PrintOptions): void {
  const prefix: Styled = { text: `[${host}] ${stream === 'stderr' ? '!' : '|'} `, tone: 'debug' };
  const lines = text.replace(/\r?\n$|\r$/, '').split(/\r\n?|\n/);
  display.print(
    lines.flatMap((line) => [prefix, { text: `${line}\n` }]),
    options,
  );
}

export const returnCode = (outcome: Outcome): string => field(outcome, 'rc') || '-1';
