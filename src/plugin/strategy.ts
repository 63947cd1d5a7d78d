/** One task, for the hosts that are about to run it. */
export interface Turn {
  readonly hosts: readonly string[];
  /** Runs it, within `forks` and `throttle`, and acts on the results: registers, notifies, includes and fails. */
  run(): Promise<void>;
}

/** One batch of a play. A strategy only decides the order of turns. */
export interface Batch {
  readonly hosts: readonly string[];
  readonly forks: number;
  /** The earliest task that any host has left, for all hosts that have reached it. */
  nextInLockstep(): Turn | undefined;
  /** One host's next task, wherever the others are. */
  nextFor(host: string): Turn | undefined;
}

export interface StrategyPlugin {
  /** Enter the debugger when a task fails, unless its `debugger` keyword says otherwise. */
  readonly debugsFailures?: boolean;
  run(batch: Batch): Promise<void>;
}

/** Makes a value for a play's `strategy`. */
export function defineStrategy(strategy: StrategyPlugin): StrategyPlugin {
  return strategy;
}
