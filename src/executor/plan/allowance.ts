import { ExitCode, FettleError } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { Task } from '../../playbook/task.ts';
import type { Stocktaking } from './inputs.ts';
import type { PlannedTask, SavedPlan } from './plan-file.ts';

/** The tasks that a reviewer lets do more than the plan shows. Allowing an include allows the tasks in it. */
export interface Allowed {
  /** Tasks by their names or places ("site.yml:12"), as the plan shows them. */
  readonly allow?: readonly string[];
  /** Every task that the plan lists as depending on what it could not know, on the hosts that it lists. */
  readonly allowDependent?: boolean;
}

export class Allowance {
  /** Places, or the ids of tasks that have none. A task that is included twice has one place. */
  readonly #named = new Set<string>();
  /** Each with a host: by id, and by place for a block's later attempts, whose ids are new. */
  readonly #dependent = new Set<string>();
  /** Those that the plan lists as dependent, and that are not allowed. */
  readonly withheld: readonly PlannedTask[];

  constructor(
    { tasks }: SavedPlan,
    { allow = [], allowDependent }: Allowed,
    private readonly stock: Stocktaking,
  ) {
    const all = Object.entries(tasks);
    for (const wanted of allow) {
      const found = all.filter(([, { name, place }]) => wanted === name || wanted === place);
      for (const [id, { place }] of found) this.#named.add(place ?? id);
      if (found.length > 0) continue;
      const names = all.map(([, { name }]) => name);
      const hint = didYouMean(wanted, names) ?? 'give a name, or a file and line, as the plan shows it';
      const summary = `the plan has no task "${wanted}" to allow`;
      throw new FettleError({ code: 'unknown-task', summary, hint }, ExitCode.badOptions);
    }
    const dependent = all.filter(([id, task]) => task.dependent.length > 0 && !this.#named.has(task.place ?? id));
    for (const [id, task] of allowDependent ? dependent : []) {
      for (const host of task.dependent) this.#dependent.add(`${id} ${host}`).add(`${task.place ?? id} ${host}`);
    }
    this.withheld = allowDependent ? [] : dependent.map(([, task]) => task);
  }

  covers(task: Task, host: string, isRetrying: boolean): boolean {
    const place = () => this.stock.placeOf(task) ?? task.id;
    return (
      this.#dependent.has(`${isRetrying ? place() : task.id} ${host}`) ||
      (this.#named.size > 0 && this.#named.has(place()))
    );
  }
}
