import type { EventBus } from '../events/bus.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { Project } from '../project/project.ts';
import type { PlainObject } from '../values/plain.ts';
import { isCallable } from './callee/callee.ts';
import { PlaybookExecutor } from './playbook-executor.ts';
import { adHocPlaybook } from './run/playbook-sources.ts';
import type { Run } from './run/run.ts';
import type { ModuleCall, RunResult } from './run/run-options.ts';

/** What may differ from one call of a console to the next. */
export interface CallOptions {
  /** Keywords of a play, such as `become`, `remote_user` and `check_mode`. */
  readonly keywords?: PlainObject;
  readonly forks?: number;
  /** Stops this call alone. */
  readonly signal?: AbortSignal;
}

/** Runs modules one after another. They share connections, facts and variables, but a failure ends only its own call. */
export class HostConsole {
  readonly #run: Run;
  readonly #bus: EventBus;

  constructor(run: Run, bus: EventBus) {
    this.#run = run;
    this.#bus = bus;
  }

  get project(): Project {
    return this.#run.project;
  }

  get inventory(): Inventory {
    return this.#run.inventory;
  }

  /** The names of the hosts that a pattern selects, within the limit. */
  hosts(pattern: string): string[] {
    return this.#run.select(pattern);
  }

  hasModule(name: string): boolean {
    return isCallable(this.#run.project.plugins, name, []);
  }

  setVerbosity(verbosity: number): void {
    Object.assign(this.#run.project.settings, { verbosity });
  }

  async run(call: ModuleCall, { keywords, forks, signal }: CallOptions = {}): Promise<Omit<RunResult, 'results'>> {
    const run = this.#run.next(signal, forks);
    try {
      return await new PlaybookExecutor(run).execute([await adHocPlaybook(run, call, keywords)], { adHoc: true });
    } catch (error) {
      throw this.#bus.masked(error);
    }
  }
}
