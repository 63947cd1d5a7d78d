import { getOrAdd } from '../../helpers/memoize.ts';
import { CachingHost, type ReadAhead } from '../../session/caching-host.ts';
import type { Job, LoopPosition, Reading } from '../task/job.ts';
import type { TaskOutcome } from '../task/outcome.ts';
import { TaskExecutor } from '../task/task-executor.ts';
import type { HostState } from './host-state.ts';
import { type Finding, Scout } from './scout.ts';
import type { TaskQueueManager } from './task-queue-manager.ts';

const findingsByCache = new WeakMap<object, Map<string, Finding>>();

/** Runs a task so that it takes what was read ahead, and so that a read of its own takes the coming tasks' along. */
export async function runLookingAhead(manager: TaskQueueManager, state: HostState, job: Job): Promise<TaskOutcome> {
  const { foresight, project } = manager.parts.run;
  if (!project.settings.readAhead) return new TaskExecutor(job).run();
  const own = foresight.beginTask(state.name);
  const findings = () => getOrAdd(findingsByCache, own.cache.generation, () => new Map());
  let position: LoopPosition | undefined;
  const ahead: ReadAhead = {
    cache: own.cache,
    async travel(batch, send) {
      const left = own.nextWindow();
      // Whatever stops the scout, the task in question will meet it again in its turn.
      if (left > 0) await new Scout(manager, job, batch, { left }, findings()).walk(state, position).catch(() => {});
      const answers = await send();
      if (batch.hasBackfired) own.close();
      return answers;
    },
  };
  const reading: Reading = {
    hostFor: (findSource, task, isOnlyReading) => new CachingHost(findSource, task, ahead, isOnlyReading),
    onItem(reached) {
      position = reached;
    },
  };
  try {
    const outcome = await new TaskExecutor({ ...job, reading }).run();
    // The scout could not know of these facts or variables.
    if (outcome.assignments.length > 0 && !findings().get(job.task.id)?.outcome) findings().clear();
    findings().delete(job.task.id);
    return outcome;
  } finally {
    foresight.endTask(own);
  }
}
