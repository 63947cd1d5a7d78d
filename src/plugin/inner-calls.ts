// What an action that was written for Ansible needs of its task, besides what fettle's own actions get.
import type { Host } from '../session/host.ts';
import type { Dict } from '../values/value.ts';
import type { ActionContext, ActionPlugin } from './action.ts';
import type { ModulePlugin } from './module.ts';

export interface InnerCall {
  readonly callee: { readonly name: string } & (
    | { readonly action: ActionPlugin; readonly module?: undefined }
    | { readonly module: ModulePlugin; readonly action?: undefined }
  );
  readonly args: Dict;
  /** They beat the task's. */
  readonly variables: Dict;
  readonly check: boolean;
  readonly diff: boolean;
  /** Under the task's `async` and `poll`. */
  readonly async: boolean;
}

export interface InnerCalls {
  /** The task's keywords, by the names that Ansible's Task has for them. */
  readonly keywords: Dict;
  /** The `id`, `name` and `hosts` of its play, its own `place`, and the run's `options`. */
  readonly setting: Dict;
  readonly collections: readonly string[];
  /** The host without become. */
  readonly loginHost: Host;
  /** Runs a module or action as part of the task. Its failure, warnings and differences are in its result. */
  perform(call: InnerCall): Promise<Dict>;
}

export interface HostingContext extends ActionContext {
  innerCalls(): Promise<InnerCalls>;
}
