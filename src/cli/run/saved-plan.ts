import type { Settings } from '../../config/settings.ts';
import { ExitCode } from '../../diagnostics/diagnostic.ts';
import { type PlanOptions, planPlaybook, type Review, readPlan, reviewAsMarkdown } from '../../index.ts';
import { defineCallback } from '../../plugin/callback.ts';
import { hostsWith, printReview } from '../../plugin/review.ts';
import type { Io } from '../frame/io.ts';
import { usageError } from '../frame/usage-error.ts';
import { DRIFT, execute } from './execute.ts';
import type { RunFlags } from './options.ts';

const SILENT = defineCallback({ doc: 'Leaves the screen to the plan.', stdout: true, start: () => ({}) });

type Flags = RunFlags & { readonly markdown?: boolean };

/** `--plan` with `--out` or `--markdown`. */
export async function makePlan(playbooks: string[], flags: Flags, own: PlanOptions, settings: Settings, io: Io) {
  let drifted = false;
  const exitCode = await execute({ ...flags, plan: false }, settings, io, async ({ check, diff, ...options }) => {
    const callbacks = [SILENT, ...options.callbacks];
    const result = await planPlaybook(playbooks, { ...options, callbacks, ...own });
    print(result.review, flags, settings, io);
    drifted = hostsWith(result.review, 'change', 'applied').size > 0;
    return result;
  });
  return exitCode === ExitCode.ok && drifted ? DRIFT : exitCode;
}

export async function showPlan([file, ...more]: string[], flags: Flags, settings: Settings, io: Io): Promise<number> {
  if (file === undefined || more.length > 0) throw usageError('--show-plan takes one file');
  print(await readPlan(file), flags, settings, io);
  return ExitCode.ok;
}

function print(review: Review, { markdown }: Flags, { verbosity }: Settings, { display }: Io): void {
  const namesAll = verbosity > 0;
  if (markdown) display.print(reviewAsMarkdown(review, { namesAll }));
  else printReview(display, review, namesAll);
}
