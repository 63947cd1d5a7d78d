import { type Diagnostic, diagnosticKey, FettleError, type Problem, type Span } from '../../diagnostics/diagnostic.ts';
import type { Reach } from '../outline/reach.ts';

/** Collects problems, each once. An error is something that stops the project from running. */
export class Findings {
  readonly #found = new Map<string, Diagnostic>();

  /** By file and position. */
  get all(): Diagnostic[] {
    const pathOf = ({ span }: Diagnostic) => span?.file.path ?? '';
    const byPath = (a: Diagnostic, b: Diagnostic) => Number(pathOf(a) > pathOf(b)) - Number(pathOf(a) < pathOf(b));
    return [...this.#found.values()].sort((a, b) => byPath(a, b) || (a.span?.start ?? 0) - (b.span?.start ?? 0));
  }

  /** Published roles run well with mistakes in tasks that are switched off, so those are only warnings. */
  add(problem: Problem, reach: Reach): void {
    if (reach === 'conditional') this.warn(problem, 'if a host gets here');
    else this.#found.set(keyOf(problem), { ...problem, severity: 'error' });
  }

  /** `when` says under what circumstances it fails. */
  warn(problem: Problem, when?: string): void {
    const summary = when ? `${problem.summary} (this fails only ${when})` : problem.summary;
    if (!this.#found.has(keyOf(problem))) this.#found.set(keyOf(problem), { ...problem, summary, severity: 'warning' });
  }

  readonly addError = (error: unknown, reach: Reach = 'sure', near?: Span): void => {
    if (!(error instanceof FettleError)) throw error;
    this.add({ ...error.diagnostic, span: error.diagnostic.span ?? near }, reach);
  };

  /** Runs a check that throws what it finds. */
  async attempt(check: () => unknown, reach: Reach = 'sure'): Promise<void> {
    try {
      await check();
    } catch (error) {
      this.addError(error, reach);
    }
  }
}

const keyOf = (problem: Problem) => diagnosticKey({ ...problem, severity: 'error' });
