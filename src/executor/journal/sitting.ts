import { FettleError, type Problem } from '../../diagnostics/diagnostic.ts';
import { getOrAdd } from '../../helpers/memoize.ts';
import type { Task } from '../../playbook/task.ts';
import type { Run } from '../run/run.ts';
import type { ResumeOptions } from '../run/run-options.ts';
import type { TaskOutcome } from '../task/outcome.ts';
import type { History } from './history.ts';
import { storeOutcome } from './outcomes.ts';
import type { Prints } from './prints.ts';
import type { JournalRecord, StoredOutcome, TaskPrint } from './records.ts';
import type { Unwritable } from './unwritable.ts';
import type { Writer } from './writer.ts';

export const refusal = (problem: Omit<Problem, 'code'>, code = 'resume-refused') =>
  new FettleError({ ...problem, code });

/** One run's use of a journal: what the parts that record it and replay it share. */
export class Sitting {
  /** Some host has done work that the journal did not have. */
  hasGoneLive = false;
  /** A narrower limit has kept hosts from work that they may still have to do. */
  hasLeftHosts = false;
  readonly #numbers = new Map<string, number>();

  constructor(
    readonly run: Run,
    readonly history: History,
    readonly writer: Writer,
    readonly prints: Prints,
    /** Those to leave out. Under a vault password there are none. */
    readonly secrets: Unwritable | undefined,
    readonly resume: ResumeOptions | undefined,
  ) {
    for (const [number, print] of history.tasks.entries()) this.#numbers.set(identity(print), number);
  }

  /** For a record that the rest of this run goes by too. */
  apply(record: JournalRecord): void {
    this.history.add(record);
    this.writer.add(record);
  }

  numberOf(task: Task): number {
    const print = this.prints.of(task);
    return getOrAdd(this.#numbers, identity(print), () => {
      const { file, own } = print;
      if (file !== undefined && !this.history.files.get(file)?.some((tasks) => tasks.has(own))) {
        this.apply({ type: 'file', file, tasks: [...new Set([own, ...this.prints.digestsIn(file)])] });
      }
      this.apply({ type: 'task', ...print });
      return this.history.tasks.length - 1;
    });
  }

  store(outcome: TaskOutcome, task: Task): StoredOutcome {
    return storeOutcome(outcome, task, this.prints.of(task).title, this.secrets);
  }

  isLost(host: string): boolean {
    return this.run.failed.has(host) || this.run.unreachable.has(host);
  }

  warn(problem: Problem): void {
    this.run.project.report({ ...problem, severity: 'warning' });
  }
}

const identity = ({ own, inherited, step, file }: TaskPrint) => `${own} ${inherited} ${step} ${file}`;

/** Some of many names, for a message. */
export function listed(names: Iterable<string>): string {
  const all = [...new Set(names)];
  return all.length > 12 ? `${all.slice(0, 10).join(', ')} and ${all.length - 10} more` : all.join(', ');
}
