import type { Report } from '../diagnostics/diagnostic.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { Dict, Value } from '../values/value.ts';
import type { CallbackPlugin, Display } from './callback.ts';
import type { Emit, PlayInfo, TaskInfo } from './events.ts';

/** What a callback that was written for Ansible can look up, beyond the events. All of it is as written, not rendered. */
export interface RunView {
  /** The command line, under the names that Ansible has for its options. */
  options(): Dict;
  /** The paths of the playbooks, task files and variable files that have been read. */
  files(): string[];
  play(play: PlayInfo): Dict;
  task(task: TaskInfo): Dict;
  /** Its `vars` from the inventory's sources, and its `groups`. */
  host(name: string): Dict;
  /** Those that a template would see, given the ids of a play and a task and the name of a host. */
  variables(of: { play?: string; task?: string; host?: string }): Promise<Dict>;
  extraVariables(): Dict;
  /** Its variables must pass through `merged`. */
  readonly inventory: Inventory;
  /** The variables of a host's or group's sources, weakest first, without what vault files hold. */
  merged(sources: readonly Dict[]): Dict;
  /** Keeps the play that is starting from its first task until then. */
  holdPlay(until: Promise<void>): void;
  changeInventory(change: (inventory: Inventory) => void): void;
}

/** A display that is a terminal or a pipe, and so can take what another program has formatted for one. */
export interface RawDisplay extends Display {
  readonly isColored: boolean;
  passOn(text: string, options: { readonly stderr: boolean }): void;
}

/** The display of a callback that prints the run from another process. Whatever else is shown must queue up there. */
export interface Printer extends Display {
  /** Resolves when all that it has been sent is on the screen. */
  caughtUp(): Promise<void>;
}

export interface HostedContext {
  readonly display: Display | RawDisplay;
  readonly report: Report;
  readonly view: RunView;
  /** Whatever comes from `view` must pass through this. */
  mask(variables: Dict): Value;
  /** The same for tasks and options, which also lose what is written like a password. */
  maskWritten(written: Dict): Value;
}

/** A callback that runs in another process. It keeps its own queue, and nothing that it does breaks the run. */
export interface HostedCallback extends Omit<CallbackPlugin, 'start'> {
  attach(context: HostedContext): Promise<{ send: Emit; close(): Promise<void>; printer?: Printer }>;
}
