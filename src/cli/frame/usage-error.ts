import { ExitCode, FettleError } from '../../diagnostics/diagnostic.ts';

/** Flags and arguments that are each valid, but make no sense as given. */
export function usageError(summary: string, hint?: string, code = 'bad-usage'): FettleError {
  return new FettleError({ code, summary, hint }, ExitCode.badOptions);
}
