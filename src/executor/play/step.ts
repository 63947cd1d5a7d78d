import { ExitCode, FettleError } from '../../diagnostics/diagnostic.ts';
import type { TaskInfo } from '../../plugin/events.ts';
import type { Run } from '../run/run.ts';

/** Asks whether to run a task, for --step. */
export async function confirmStep(run: Run, { name, isHandler }: TaskInfo): Promise<boolean> {
  const prompt = `Perform task: ${isHandler ? 'HANDLER' : 'TASK'}: ${name} (N)o/(y)es/(c)ontinue: `;
  const answer = (await run.gate.prompt(prompt, { signal: run.signal }))?.trim().toLowerCase();
  if (answer === undefined) {
    throw new FettleError(
      { code: 'no-terminal', summary: '--step has no input to read its answers from' },
      ExitCode.badOptions,
    );
  }
  if (answer === 'c' || answer === 'continue') run.stepping = false;
  return !run.stepping || answer === 'y' || answer === 'yes';
}
