import { basename } from 'node:path';
import { CommanderError } from 'commander';
import { ExitCode, FettleError, messageOf } from '../diagnostics/diagnostic.ts';
import { type CommandName, commandNamed, createProgram } from './commands.ts';
import { Io } from './frame/io.ts';
import { interruption } from './frame/terminal.ts';
import { annotate } from './run/annotations.ts';

/** Python's argparse exits with this on a bad command line, and so does Ansible. */
const USAGE_ERROR = 2;

/** Runs a command and exits. A link named ansible-playbook runs that command, whichever launcher it points to. */
export async function main(launcher: CommandName, commandLine = process.argv.slice(1)): Promise<never> {
  const [path = launcher, ...args] = commandLine;
  const startedAs = basename(path, '.js');
  const linked = commandNamed(startedAs);
  const io = new Io(linked ? startedAs : launcher);
  process.on('uncaughtException', (error) => io.exit(reportFailure(error, io)));
  // Nothing waits for such a promise, so the run can go on. A user's callback is the likely source.
  process.on('unhandledRejection', (error) =>
    io.report({
      severity: 'warning',
      code: 'unhandled-rejection',
      summary: `work left running by a plugin failed: ${messageOf(error)}`,
    }),
  );
  try {
    if (args[0] === '--completion' || args[0] === '--complete') {
      const { printCompletionScript, printCompletions } = await import('./completion.ts');
      await (args[0] === '--complete' ? printCompletions : printCompletionScript)(args.slice(1), io);
      return io.exit(ExitCode.ok);
    }
    const program = await createProgram(linked ?? launcher, io);
    await program.parseAsync(args, { from: 'user' });
    return io.exit(program.exitCode);
  } catch (error) {
    return io.exit(reportFailure(error, io));
  }
}

/** Gives the exit code. */
function reportFailure(error: unknown, io: Io): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? ExitCode.ok : USAGE_ERROR;
  const expected = io.wasInterrupted ? interruption() : error;
  if (expected instanceof FettleError) {
    io.report(expected.diagnostic);
    if (io.display.underGitHubActions) annotate(io.display, io.display.masked(expected.diagnostic));
    return expected.exitCode;
  }
  // A failed system call is the machine's state, not a bug.
  if (error instanceof Error && 'syscall' in error) {
    io.report({ severity: 'error', code: 'system-error', summary: error.message });
    return ExitCode.error;
  }
  const detail = io.verbosity > 2 && error instanceof Error ? error.stack : undefined;
  io.report({
    severity: 'error',
    code: 'unexpected',
    summary: `unexpected failure, probably a bug in fettle: ${detail ?? messageOf(error)}`,
    hint: detail ? undefined : 'add -vvv to see where it happened',
  });
  return ExitCode.unexpected;
}
