import type { Value } from '../values/value.ts';
import type { TaskContext } from './module.ts';

export interface ActionWorkTask {
  /** Without its collection. */
  readonly module: string;
  /** To be changed in place. */
  readonly args: Map<Value, Value>;
  readonly context: TaskContext;
  /** Whether the module can read the controller's files. */
  readonly isLocal: boolean;
  /** Gives the path of a copy of a controller file, decrypted, that lasts as long as the task. */
  send(path: string): Promise<string>;
}

/** Takes the place of a collection's Python action plugin that only prepares its module's arguments. */
export type ActionWork = (task: ActionWorkTask) => unknown;
