import type { InventoryHost } from '../../inventory/host.ts';
import type { Task } from '../../playbook/task.ts';
import type { TaskInfo } from '../../plugin/events.ts';
import type { Host } from '../../session/host.ts';
import type { FindSource, TaskSetting } from '../../session/task-setting.ts';
import type { Templar } from '../../template/model/contracts.ts';
import type { Dict, Value } from '../../values/value.ts';
import type { PlayVariables } from '../../variables/play-variables.ts';
import type { Callee } from '../callee/callee.ts';
import type { Gate } from '../effects/gate.ts';
import type { LoopPlan } from './loop.ts';
import type { TaskOutcome } from './outcome.ts';
import type { Oversight } from './overseer.ts';
import type { TaskServices } from './services.ts';
import { renderLimit } from './timeout.ts';

/** The item that a loop has reached, and the variables that its items have left. */
export interface LoopPosition {
  readonly plan: LoopPlan;
  readonly index: number;
  readonly locals: Dict;
}

/** How a task reads its host, when reads are made ahead. */
export interface Reading {
  hostFor(findSource: FindSource, task: TaskSetting, isOnlyReading: () => boolean): Host;
  beforeFailing?(error: unknown): void;
  onItem?(position: LoopPosition): void;
}

/** How one item of a loop ended, or a task that has no loop. */
export interface ItemEnd {
  readonly outcome: TaskOutcome;
  /** By `break_when`. */
  readonly stop: boolean;
  /** It ran before the run was resumed. */
  readonly isRecalled?: boolean;
}

/** Under a journal: records how far a task gets, and spares it the items that it has done. */
export interface Progress {
  whole(run: () => Promise<TaskOutcome>): Promise<TaskOutcome>;
  item(value: Value, locals: Dict, run: () => Promise<ItemEnd>): Promise<ItemEnd>;
}

/** One task for one host. */
export interface Job {
  readonly services: TaskServices;
  readonly play: PlayVariables;
  readonly task: Task;
  readonly info: TaskInfo;
  readonly host: InventoryHost;
  /** Loaded once for all hosts, unless its name is a template or unknown. */
  readonly callee?: Callee;
  readonly gate: Gate;
  readonly reading?: Reading;
  readonly progress?: Progress;
  readonly oversight?: Oversight;
  /** Changes made in the debugger. An argument that is undefined was removed. */
  readonly overrides?: { readonly args: Map<Value, Value | undefined>; readonly variables: Dict };
}

/** With a delegate, the connection variables that the host does not set itself describe the delegate. */
export function templarFor(job: Omit<Job, 'info'>, locals?: Dict, delegate?: InventoryHost): Templar {
  const { services, play, task, host, gate } = job;
  const scope = services.variables.scope({ host, play, lineage: task.lineage, delegate }, locals);
  scope.beforeEffect = gate.pass;
  scope.noteRead = job.oversight?.noteRead;
  scope.noteUnsteady = job.oversight?.noteUnsteady;
  // What is rendered for the task as a whole has no host to fail.
  if ('info' in job) scope.limit = renderLimit(job, scope);
  return services.project.templar(scope);
}
