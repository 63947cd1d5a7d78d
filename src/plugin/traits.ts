// What modules and actions say of themselves, so that the engine need not know any by name.
import type { FreeForm } from '../playbook/invocation.ts';
import type { Purpose } from '../playbook/load-context.ts';

/**
 * The traits that are needed before a plugin is loaded. They stand in a built-in's catalog entry. As in Ansible they
 * belong to the name, so they also hold for a user's plugin that takes it.
 */
export interface NameTraits {
  readonly freeForm?: FreeForm;
  /** The module with which it shares `module_defaults`. */
  readonly aliasOf?: string;
  /** It is called for this purpose without being named. */
  readonly serves?: Purpose;
  /** What its result holds in place of news from the host: a `message` for the user, `variables`, or new `inventory`. */
  readonly gives?: 'message' | 'variables' | 'inventory';
  /** It gathers `ansible_env`, so it runs even when the play's `environment` needs that. */
  readonly gathersEnvironment?: boolean;
}

/** The traits that any module or action can declare in its definition. Each of the two kinds has more of its own. */
export interface Traits {
  readonly controllerFile?: ControllerFile;
  /**
   * It may be tried before its turn, even several times, and dropped at its first `apply` or `run`. Until then it must
   * change nothing, on the host or on the controller. Its `probe` and `query` may get answers up to two seconds old.
   */
  readonly readsAhead?: boolean;
}

/** A file that a task reads on the controller, so that `--preflight` and `--explain` can look at it. */
export interface ControllerFile {
  /** Where it is looked for, as by `findFile`. */
  readonly folder: string;
  /** The options that can name it. */
  readonly options: readonly string[];
  /** The option is a command line, and the file is its first word. */
  readonly isFirstWord?: boolean;
  /** Boolean options that must keep these defaults, or else the file is on the host. */
  readonly onlyWith?: Readonly<Record<string, boolean>>;
  readonly holds?: 'template' | 'variables';
  /** The option that names one variable to hold all of the file's. */
  readonly under?: string;
}
