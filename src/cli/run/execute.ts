import { accessSync, constants, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Settings } from '../../config/settings.ts';
import { ExitCode, messageOf } from '../../diagnostics/diagnostic.ts';
import type { RunOptions, RunResult } from '../../index.ts';
import { type CallbackPlugin, isDrift } from '../../plugin/callback.ts';
import type { Emit } from '../../plugin/events.ts';
import type { Io } from '../frame/io.ts';
import { interruption } from '../frame/terminal.ts';
import { usageError } from '../frame/usage-error.ts';
import { annotations } from './annotations.ts';
import { projectOptions, type RunFlags } from './options.ts';
import { obtainPasswords } from './passwords.ts';
import { progressLine } from './progress.ts';

/** What --plan exits with when something would change. */
export const DRIFT = 10;

type Start = (options: RunOptions & Required<Pick<RunOptions, 'callbacks'>>) => Promise<RunResult>;

/** Asks for passwords, starts the run with the output that the flags chose, and gives its exit code. */
export async function execute(flags: RunFlags, settings: Settings, io: Io, start: Start): Promise<number> {
  const { plan, check, flushCache, live, reportFile } = flags;
  if (reportFile !== undefined) checkWritable(settings.reportFile);
  let drifted = false;
  const watchForDrift: Emit = (event) => {
    drifted ||= event.type === 'result' && isDrift(event);
  };
  const { exitCode } = await start({
    ...projectOptions(flags, io),
    check: check || plan,
    diff: settings.diffAlways || plan,
    flushCache,
    live,
    callbacks: callbacksFor(flags, settings, io),
    onEvent: plan ? watchForDrift : undefined,
    passwords: await obtainPasswords(settings, io),
    signal: io.signal,
  });
  if (exitCode === ExitCode.interrupted) throw interruption();
  return exitCode === ExitCode.ok && drifted ? DRIFT : exitCode;
}

function callbacksFor({ plan, reportFile }: RunFlags, settings: Settings, io: Io): (CallbackPlugin | string)[] {
  const { TERM, CI } = settings.config.env;
  const isWatched = io.display.isTerminal && TERM !== 'dumb' && !CI;
  return [
    ...(plan ? ['plan'] : []),
    ...(reportFile === undefined ? [] : ['report']),
    ...(settings.progress && isWatched ? [progressLine(io)] : []),
    ...(io.display.underGitHubActions ? [annotations(io.display)] : []),
  ];
}

/** Better known before the run than after it. */
function checkWritable(file: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    accessSync(dirname(file), constants.W_OK);
  } catch (error) {
    throw usageError(`cannot write the report: ${messageOf(error)}`, undefined, 'report-unwritable');
  }
}
