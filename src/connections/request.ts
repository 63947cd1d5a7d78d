import type { ConnectionKeywords } from '../playbook/keywords.ts';
import type { TaskSetting } from '../session/task-setting.ts';
import type { Templar } from '../template/model/contracts.ts';

/** What one task needs of one host. */
export interface HostRequest extends TaskSetting {
  /** The host that is connected to, which for a delegated task is the delegate. */
  readonly name: string;
  /** Tells one host's task from all others. */
  readonly task?: string;
  /** Sees that host's variables. */
  readonly templar: Templar;
  readonly keywords: ConnectionKeywords;
  /** No task of a run can have a host without it. */
  readonly beforeEffect: NonNullable<TaskSetting['beforeEffect']>;
  /** The playbook's folder, where the local connection starts. */
  readonly cwd?: string;
}
