import { FettleError, type Problem, type SourceFile, type Span } from '../../diagnostics/diagnostic.ts';
import { spanWithin } from '../../diagnostics/span-within.ts';
import { limitError } from '../../diagnostics/template-limits.ts';
import { Deferred } from '../../values/deferred.ts';
import type { Value } from '../../values/value.ts';
import { Undefined, UndefinedError } from '../model/undefined.ts';

/** Where a template's source came from. */
export type Origin = Deferred | SourceFile;

/** A range of a template's source. */
export interface Extent {
  readonly colno: number;
  readonly end?: number;
}

export const wholeOf = ({ source }: Deferred): Extent => ({ colno: 0, end: source.length });

const LONGEST_TRAIL = 8;

export function spanOf(origin: Origin, { colno: start, end }: Extent): Span {
  if (!(origin instanceof Deferred)) return { file: origin, start, end };
  const { source, span } = origin;
  if (!span) return { file: { path: '<template>', text: source }, start, end };
  return spanWithin(span, source, start, end);
}

/** JavaScript's own limits (the stack, the length of a string) fail the task like any other. */
function asFettleError(error: unknown): unknown {
  return error instanceof RangeError
    ? limitError(`the template is too large or too deeply nested: ${error.message}`)
    : error;
}

/** `error`, pointing at this place unless it already points at a nearer one. `culprit` is a filter or the like. */
export function located(thrown: unknown, origin: Origin, extent: Extent, culprit?: string): unknown {
  const error = asFettleError(thrown);
  if (error instanceof UndefinedError) return new UndefinedError(placed(error.value, origin, extent));
  if (!(error instanceof FettleError) || error.diagnostic.span) return error;
  const summary = culprit && !error.code.startsWith('unknown-') ? `${culprit} failed: ${error.message}` : error.message;
  return new FettleError({ ...error.diagnostic, summary, span: spanOf(origin, extent) }, error.exitCode);
}

/** The same undefined value, with a place if it has none. */
export function placed(value: Undefined, origin: Origin, extent: Extent): Undefined {
  return new Undefined(() => {
    const { problem } = value;
    return { ...problem, span: problem.span ?? spanOf(origin, extent) };
  });
}

/** Adds a step to the trail of variables and includes that led to a problem. */
export function withStep(problem: Problem, summary: string, span: Span): Problem {
  const { related = [] } = problem;
  if (!problem.span) return { ...problem, span };
  return related.length < LONGEST_TRAIL ? { ...problem, related: [...related, { summary, span }] } : problem;
}

export function reachedFrom(error: unknown, summary: string, origin: Origin, extent: Extent): unknown {
  if (!(error instanceof FettleError)) return error;
  const problem = () => withStep(error.diagnostic, summary, spanOf(origin, extent));
  if (error instanceof UndefinedError) return new UndefinedError(new Undefined(problem));
  return new FettleError(problem(), error.exitCode);
}

/** Using an undefined value inside a call, a macro or a variable makes the whole of it undefined. */
export function undefinedOrThrow(error: unknown): Value {
  if (error instanceof UndefinedError) return error.value;
  throw error;
}
