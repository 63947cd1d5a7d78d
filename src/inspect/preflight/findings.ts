import { type Diagnostic, diagnosticKey, FettleError, type Problem, type Span } from '../../diagnostics/diagnostic.ts';
import type { Reach } from '../outline/outline.ts';

/** What is not here, as opposed to what is written wrongly. */
const ABSENCE = /^(unknown-(module|filter|test|lookup|connection|become)|file-not-found|role-not-found|python-plugin)$/;

/** Collects problems, each once. An error is something that stops the project from running. */
export class Findings {
  readonly #found = new Map<string, Diagnostic>();

  /** By file and position. */
  get all(): Diagnostic[] {
    const pathOf = ({ span }: Diagnostic) => span?.file.path ?? '';
    const byPath = (a: Diagnostic, b: Diagnostic) => Number(pathOf(a) > pathOf(b)) - Number(pathOf(a) < pathOf(b));
    return [...this.#found.values()].sort((a, b) => byPath(a, b) || (a.span?.start ?? 0) - (b.span?.start ?? 0));
  }

  /**
   * Roles name other systems' modules and optional files under conditions, and run well without them. So an absence
   * there is only a warning, unless it looks like a typing mistake.
   */
  add(problem: Problem, reach: Reach): void {
    const isExcused = ABSENCE.test(problem.code) && !problem.hint?.startsWith('did you mean');
    if (reach === 'conditional' && isExcused) this.warn(problem, 'if a host gets here');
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
