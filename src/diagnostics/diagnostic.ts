export interface SourceFile {
  readonly path: string;
  readonly text: string;
  /** Decrypted from a vault: positions may be shown, the text may not. */
  readonly secret?: boolean;
}

/** A range of a file's text, as string offsets. */
export interface Span {
  readonly file: SourceFile;
  readonly start: number;
  readonly end?: number;
}

export interface Problem {
  /** Stable, in kebab-case. Tests and programs match the code; people read the rest. */
  readonly code: string;
  readonly summary: string;
  readonly span?: Span;
  /** What to try. */
  readonly hint?: string;
  /** How execution got here, innermost first. */
  readonly related?: readonly { readonly summary: string; readonly span?: Span }[];
}

export interface Diagnostic extends Problem {
  readonly severity: 'error' | 'warning' | 'deprecation';
}

/** Receives problems that do not stop the work. Each distinct one is shown once. */
export type Report = (diagnostic: Diagnostic) => void;

export const ExitCode = {
  ok: 0,
  error: 1,
  hostFailed: 2,
  unreachable: 4,
  parseError: 4,
  badOptions: 5,
  interrupted: 99,
  unexpected: 250,
} as const;

/** An expected failure, shown without a stack trace. In a task it fails the host; elsewhere it ends the run. */
export class FettleError extends Error {
  readonly diagnostic: Diagnostic;

  constructor(
    problem: Problem,
    readonly exitCode: number = ExitCode.error,
  ) {
    super(problem.summary);
    this.diagnostic = { ...problem, severity: 'error' };
  }

  get code(): string {
    return this.diagnostic.code;
  }
}

/** Line and column, counted from 1. */
export function locate({ file, start }: Span): { line: number; column: number } {
  const lines = file.text.slice(0, start).split(/\r\n?|\n/);
  return { line: lines.length, column: [...(lines.at(-1) ?? '')].length + 1 };
}

export function describePlace(span: Span): string {
  const { line, column } = locate(span);
  return `${span.file.path}:${line}:${column}`;
}

/** A place as Ansible gives it to plugins. */
export const placeOf = (span?: Span): string => (span ? `${span.file.path}:${locate(span).line}` : '');

/** The message of anything that was thrown. */
export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Equal for diagnostics that would read the same. */
export function diagnosticKey({ severity, summary, span }: Diagnostic): string {
  return `${severity}:${span?.file.path}:${span?.start}:${summary}`;
}

/** Undefined when `work` fails in an expected way. Anything else that it throws is passed on. */
export function unlessRefused<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof FettleError) return undefined;
    throw error;
  }
}

/** Runs `work`, and points any error that has no place of its own at `span`. */
export function pointingAt<T>(span: Span | undefined, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof FettleError) || error.diagnostic.span) throw error;
    throw new FettleError({ ...error.diagnostic, span });
  }
}
