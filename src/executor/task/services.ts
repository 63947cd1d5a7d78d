import type { Connections } from '../../connections/connections.ts';
import type { InventoryAdditions } from '../../inventory/additions.ts';
import type { Project } from '../../project/project.ts';
import type { Dict } from '../../values/value.ts';
import type { Hostvars } from '../../variables/hostvars.ts';
import type { VariableManager } from '../../variables/manager.ts';

/** What a task may use of its run. With these it cannot set a variable or change the inventory: its outcome does. */
export interface TaskServices {
  readonly project: Project;
  readonly variables: Pick<VariableManager, 'scope' | 'delegate' | 'isFixed'> & {
    readonly hostvars: Pick<Hostvars, 'forgetUnsteady'>;
  };
  readonly connections: Pick<Connections, 'host' | 'sessionKind' | 'customSession' | 'connectionDetails'>;
  readonly additions: Pick<InventoryAdditions, 'propose'>;
  readonly signal: AbortSignal;
  /** For a task that has no keyword of its own. */
  readonly check: boolean;
  readonly diff: boolean;
  /** The run's options under Ansible's names. */
  commandLine(): Dict;
}
