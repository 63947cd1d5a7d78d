// Which tasks depend on what a plan cannot know. This decides only what the plan lists, and so what --allow-dependent
// covers: a task that it misses is refused like any other that departs from the plan.
import { getOrAdd } from '../../helpers/memoize.ts';
import type { Task } from '../../playbook/task.ts';
import { asWritten } from '../../values/deferred.ts';
import { repr } from '../../values/repr.ts';

/** Why a variable may have another value in the real run. */
export interface Doubt {
  /** Completes "depends on ...". */
  readonly cause: string;
  /** It is a predicted change's result, which is right as far as it goes but may lack some fields. */
  readonly isSlight?: boolean;
}

const CHECK_MODE: Doubt = { cause: 'ansible_check_mode, which is true only in the plan' };

export class Doubts {
  readonly #byHost = new Map<string, Map<string, readonly Doubt[]>>();
  /** From tasks that ran once for all hosts. */
  readonly #shared = new Map<string, readonly Doubt[]>();
  /** Of the includes that may or may not define variables, whose names are not known. */
  readonly #unnamed = new Map<string, Doubt[]>();

  /** Those of the variables that a task read. */
  about(host: string, task: Task, read: ReadonlySet<string>): Doubt[] {
    const own = this.#byHost.get(host);
    const doubts = [...read].flatMap((name) => own?.get(name) ?? this.#shared.get(name) ?? []);
    if (read.has('ansible_check_mode')) doubts.push(CHECK_MODE);
    if (read.has('hostvars')) doubts.push(...this.#mentioned(task));
    return [...new Set(doubts)];
  }

  set(host: string | undefined, name: string, doubts: readonly Doubt[]): void {
    if (host !== undefined) return void getOrAdd(this.#byHost, host, () => new Map()).set(name, doubts);
    for (const own of this.#byHost.values()) own.delete(name);
    this.#shared.set(name, doubts);
  }

  /** What may define a variable that a task found undefined. */
  aboutUndefined(host: string): readonly Doubt[] {
    return this.#unnamed.get(host) ?? [];
  }

  setUnnamed(host: string, doubts: readonly Doubt[]): void {
    if (doubts.length > 0) getOrAdd(this.#unnamed, host, () => []).push(...doubts);
  }

  /** Which of another host's variables are read is not heard, so this goes by the names in the task's text. */
  #mentioned({ fields, lineage }: Task): Doubt[] {
    const words = new Set(repr(asWritten([fields.dict, ...lineage.when])).match(/\w+/g));
    const all = [this.#shared, ...this.#byHost.values()];
    return [...words].flatMap((word) => all.find((known) => known.get(word)?.length)?.get(word) ?? []);
  }
}
