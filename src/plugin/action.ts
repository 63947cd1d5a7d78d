import type { Dict } from '../values/value.ts';
import type { ModuleResult, TaskContext } from './module.ts';
import type { Options } from './options/options.ts';
import type { Traits } from './traits.ts';

/** Which level of precedence variables go to. A cacheable fact is also kept with the host's gathered facts. */
export type VariableLevel = 'set_fact' | 'cacheable' | 'include_vars';

/** An action runs on the controller and may change the run itself, which a module's result never can. */
export interface ActionContext extends TaskContext {
  /** Changes take effect when the task is over, if it succeeded. Each call tells whether it is a change. */
  readonly inventory: {
    addHost(name: string, groups: readonly string[], variables: Dict): boolean;
    addToGroup(hostName: string, groupName: string, parents: readonly string[]): boolean;
  };
  /** The task's arguments before its options were parsed, and before they were rendered. */
  readonly args: Dict;
  readonly writtenArgs: Dict;
  /** The task's name, as its banner shows it. */
  readonly taskName: string;
  /** Later items of a loop see them at once; later tasks do if this one succeeds. */
  setVariables(variables: Dict, level: VariableLevel): void;
  setStats(data: Dict, how: { perHost: boolean; aggregate: boolean }): void;
  /** Asks the person running fettle for one line. Undefined when there is no input. */
  prompt(text: string, options?: { hidden?: boolean }): Promise<string | undefined>;
  /** Treats the result as `no_log` does. */
  hideResult(): void;
}

/** It takes the place of a module of the same name, which it can still reach through `runModule`. */
export interface ActionPlugin<Args = unknown> extends Traits {
  /** One sentence, for `fettle-doc`. */
  readonly doc: string;
  /** Without them, `run` gets the task's arguments as a dict, whatever their names. */
  readonly options?: Options<Args>;
  /** Options written as expressions, like `when`. They arrive as Expression values, for the templar. */
  readonly expressions?: readonly string[];
  /** Its arguments become variables of the same names, which `--explain` reports. */
  readonly setsArguments?: boolean;
  /** The names of its arguments may be templates too. */
  readonly rendersKeys?: boolean;
  /** It is run under `async` too, and refuses that itself if it must. */
  readonly judgesAsync?: boolean;
  /** Runs for the first host of a batch only. */
  readonly oncePerBatch?: boolean;
  run(args: Args, context: ActionContext): ModuleResult | Dict | Promise<ModuleResult | Dict>;
}

/** Makes an action: a task that runs on the controller, and may call modules. */
export function defineAction<Args = Dict>(action: ActionPlugin<Args>): ActionPlugin<Args> {
  return action;
}
