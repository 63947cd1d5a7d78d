import type { Inventory } from '../../inventory/inventory.ts';
import type { EventOf, RunStats } from '../../plugin/events.ts';
import type { PlainObject } from '../../values/plain.ts';

/** Which hosts, tasks and variables a run has. Whatever ansible.cfg can also say belongs in the settings. */
export interface Selection {
  /** One that is loaded already. Otherwise the `inventory` setting names the sources. */
  readonly inventory?: Inventory;
  readonly limit?: string;
  /** Text as `-e` takes it (key=value, YAML, JSON or @file), or objects, whose strings are data and never rendered. */
  readonly extraVars?: readonly (string | PlainObject)[];
  readonly tags?: readonly string[];
  readonly skipTags?: readonly string[];
  /** Run only share `index` (from 1) of `count` stable shares of the hosts. */
  readonly slice?: { readonly index: number; readonly count: number; readonly acceptChangedMeaning?: boolean };
}

export interface ResumeOptions {
  /** The journal of the run to carry on. It is added to. */
  readonly file: string;
  /** What to do with a command that was under way when the run stopped. Without it, such a run is not resumed. */
  readonly interrupted?: 'rerun' | 'skip';
  /** The name of a task to take the unfinished hosts back to. */
  readonly at?: string;
  /** Carry on although finished tasks, extra variables or a play's hosts have changed. */
  readonly anyway?: boolean;
}

export interface ExecutionOptions extends Selection {
  readonly check?: boolean;
  readonly diff?: boolean;
  readonly startAtTask?: string;
  /** A file to record the run in, so that it can be resumed. */
  readonly journal?: string;
  readonly resume?: string | ResumeOptions;
  /** Ask on the terminal before each task. */
  readonly step?: boolean;
  readonly flushCache?: boolean;
  /** Emit `output` events while commands run. */
  readonly live?: boolean;
  readonly passwords?: { readonly connection?: string; readonly become?: string };
  /** Return every result, which a long run on many hosts may not have room for. The default is yes without a `display`. */
  readonly keepResults?: boolean;
  /** Stops remote commands and ends the run with its stats and exit code 99. */
  readonly signal?: AbortSignal;
}

/** One module on some hosts: an ad-hoc command. */
export interface ModuleCall {
  readonly pattern: string;
  readonly module: string;
  /** Text as `-a` takes it, or an object, whose strings are data and never rendered. */
  readonly args?: string | PlainObject;
  readonly async?: number;
  readonly poll?: number;
}

export interface RunResult {
  /** What the command would exit with: 0, 2 when a host failed, 4 when one was unreachable, 99 when cancelled. */
  readonly exitCode: number;
  readonly stats: RunStats;
  /** How often the run sent requests to a host's shell and waited, over all hosts. */
  readonly roundTrips: number;
  /** Each host's result for each task, in the order they came, as callbacks see them. See `keepResults`. */
  readonly results: readonly EventOf<'result'>[];
  /** The path of the run's journal, if it has left one. */
  readonly journal?: string;
}
