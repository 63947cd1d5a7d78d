import { FettleError } from '../diagnostics/diagnostic.ts';
import type { Dict } from '../values/value.ts';
import type { ModulePlugin } from './module.ts';

/**
 * Says that a module cannot do this task on this host, though Ansible's module of the same name may. A module that
 * declares a `fallback` must throw it before it has changed anything.
 */
export class Unsupported extends FettleError {
  /** `remedy` is what would let the built-in module do the task. */
  constructor(summary: string, remedy?: string) {
    super({ code: 'unsupported', summary, hint: remedy });
  }
}

/** A built-in module's leave to run Ansible's Python module in its place, once it has thrown Unsupported. */
export interface Fallback {
  /** The cases, for `--preflight` and the docs: "on systems other than Linux". */
  readonly when: string;
  /** The cases arise only in a task that sets this option. */
  readonly option?: string;
  /** Does the work of Ansible's action plugin, if there is one: the arguments to pass on, or undefined if it cannot. */
  arguments?(given: Dict): Dict | undefined;
}

/** Ansible's own version of a built-in module. */
export interface PythonVersion {
  /** With its collection. */
  readonly name: string;
  /** What to do when it is not installed: "install ansible-core on the controller". */
  readonly installation: string;
  /** Undefined when it is not installed. */
  readonly load?: () => Promise<ModulePlugin>;
}
