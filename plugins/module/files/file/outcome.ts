import {
  asOneStep,
  attributeChanges,
  type Difference,
  describeStatus,
  operand,
  type PlainObject,
  pathDiff,
  runGrouped,
  unchangedDiff,
  withStatusAfter,
} from 'fettle/internal';
import { type HostFile, ModuleFailure, type Plan, type Script, sh } from 'fettle/plugin';
import type { Args } from './options.ts';
import type { PathState } from './read.ts';
import { timeChanges } from './times.ts';

/** Some of what a task does, and how its diff shows that. */
export interface Work {
  readonly scripts: readonly Script[];
  readonly differences: readonly Difference[];
}

export const NO_WORK: Work = { scripts: [], differences: [] };

export const stateChange = (before: string, after: string): Difference => ({ name: 'state', before, after });

/** The attributes and times that an existing `subject` lacks. */
export function mend({ subject, times, epochs }: PathState, args: Args): Work {
  const { status, realPath } = subject;
  if (!status) return NO_WORK;
  const changes = [...attributeChanges(subject, status, args), ...timeChanges(status, times, epochs)];
  return { scripts: runGrouped(changes.map(({ command }) => ({ command, path: realPath }))), differences: changes };
}

/** The times of a file that has just been made. Those that are the present need no command. */
export function stampNew({ times, epochs }: PathState, paths: readonly string[]): Work {
  const changes = timeChanges(null, times, epochs);
  const dated = changes.filter((_, i) => times[i]?.moment);
  return { scripts: dated.map(({ command }) => sh`${command} ${paths.map(operand)}`), differences: changes };
}

/** `shown` is the path that the result describes. */
export function planOf(
  found: PathState,
  shown: Pick<HostFile, 'realPath' | 'status'>,
  result: PlainObject,
  work: readonly Work[],
): Plan {
  const { realPath } = shown;
  const scripts = work.flatMap((part) => part.scripts);
  const below = asOneStep(runGrouped(found.below ?? []));
  const described = { ...result, ...describeStatus(shown.status) };
  if (scripts.length + below.length === 0)
    return { steps: [], result: { ...described, diff: found.diff ? unchangedDiff(realPath) : undefined } };
  const differences = work.flatMap((part) => part.differences);
  const { steps, finish } = withStatusAfter({ ...found.file, realPath }, scripts);
  return { steps: [...steps, ...below], result: described, finish, diff: pathDiff(realPath, differences) };
}

/** The path itself, even if it was read through a link. */
export const unfollowed = ({ path, link, status }: HostFile) => ({ realPath: path, status: link?.status ?? status });

export function refuse(file: HostFile, message: string, fields: PlainObject = {}): ModuleFailure {
  return new ModuleFailure(message, { path: file.path, ...describeStatus(unfollowed(file).status), ...fields });
}
