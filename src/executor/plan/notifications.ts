import { getOrAdd } from '../../helpers/memoize.ts';
import { keywordValue } from '../../playbook/keywords.ts';
import { Handler, type Task } from '../../playbook/task.ts';
import { str } from '../../values/repr.ts';
import { type Job, templarFor } from '../task/job.ts';
import { tryRendering } from '../task/lenient.ts';
import { statusOf, type TaskOutcome } from '../task/outcome.ts';

/** Has a plan run the handlers that only may be notified, and tells them from those that will be. */
export class Notifications {
  /** For each host, whether each name is sure to be notified. */
  readonly #byHost = new Map<string, Map<string, boolean>>();

  async add(job: Job, outcome: TaskOutcome, { mayChange, mayNotRun }: { mayChange: boolean; mayNotRun: boolean }) {
    const { keywords } = job.task.lineage;
    if (!keywords.notify) return;
    const known = getOrAdd(this.#byHost, job.host.name, () => new Map<string, boolean>());
    if (statusOf(outcome) === 'changed')
      for (const name of outcome.notify) known.set(name, known.get(name) || !mayNotRun);
    if (!mayChange || job.task.changedWhen.includes(false)) return;
    const written = await tryRendering(templarFor(job), (templar) => keywordValue(keywords, 'notify', templar));
    outcome.notify = [...outcome.notify, ...(written?.flat().map(str) ?? [])];
    outcome.mayChange = true;
    for (const name of outcome.notify) known.set(name, known.get(name) ?? false);
  }

  /** `includers` led to the task, and one of them may be the handler that was notified. */
  isUnsure({ host, task, info }: Job, includers: readonly Task[]): boolean {
    if (!info.isHandler) return false;
    const handlers = [task, ...includers].filter((one) => one instanceof Handler);
    const names = [info.name, ...handlers.flatMap((handler) => [handler.title(), ...handler.listen])];
    const isMeant = (notified: string) => names.some((name) => name === notified || name.endsWith(` : ${notified}`));
    const meant = [...(this.#byHost.get(host.name) ?? [])].filter(([notified]) => isMeant(notified));
    return meant.length > 0 && meant.every(([, isSure]) => !isSure);
  }
}
