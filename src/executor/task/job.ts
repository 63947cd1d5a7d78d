import type { InventoryHost } from '../../inventory/host.ts';
import type { Task } from '../../playbook/task.ts';
import type { TaskInfo } from '../../plugin/events.ts';
import type { Templar } from '../../template/contracts.ts';
import type { Dict, Value } from '../../values/value.ts';
import type { Run } from '../run.ts';
import type { PlayVariables } from '../variables/play-variables.ts';
import type { Callee } from './callee.ts';

/** One task for one host. */
export interface Job {
  readonly run: Run;
  readonly play: PlayVariables;
  readonly task: Task;
  readonly info: TaskInfo;
  readonly host: InventoryHost;
  /** Loaded once for all hosts, unless its name is a template or unknown. */
  readonly callee?: Callee;
  /** Changes made in the debugger. An argument that is undefined was removed. */
  readonly overrides?: { readonly args: Map<Value, Value | undefined>; readonly variables: Dict };
}

/** Sees the task's variables as `host` has them. */
export function templarFor({ run, play, task, host: own }: Omit<Job, 'info'>, locals?: Dict, host = own): Templar {
  return run.project.templar(run.variables.scope({ host, play, lineage: task.lineage }, locals));
}
