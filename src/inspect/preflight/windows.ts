import { type Callee, hasWindowsNamesake } from '../../executor/callee/callee.ts';
import { planPlay } from '../../executor/play/play-plan.ts';
import { keywordValue } from '../../playbook/keywords.ts';
import type { Lineage } from '../../playbook/lineage.ts';
import type { Task } from '../../playbook/task.ts';
import { WrongSession } from '../../plugin/run-module.ts';
import { type Reach, unless } from '../outline/reach.ts';
import type { Checking } from './tasks.ts';

/** Finds modules that are aimed at the wrong kind of host, in a play with Windows hosts or Windows modules. */
export class WindowsChecks {
  /** One of the play's hosts for each kind of session. */
  #samples: Promise<string[]> | undefined;

  constructor(private readonly checking: Checking) {}

  async check(task: Task, callee: Callee, reach: Reach): Promise<void> {
    const { findings, run } = this.checking;
    const { module } = callee;
    if (!module || hasWindowsNamesake(run.project.plugins, callee, task)) return;
    const { runsOn = ['posix'] } = module;
    const { span } = task.invocation;
    try {
      module.verify?.();
    } catch (error) {
      findings.addError(error, reach, span);
    }
    if (runsOn === 'any' || task.lineage.keywords.delegate_to) return;
    this.#samples ??= this.#findSamples();
    const kinds = await Promise.all((await this.#samples).map((host) => this.#kindOf(host, task.lineage)));
    // In a play of both kinds, a condition is how a task chooses its hosts.
    if (reach === 'conditional' && kinds.some((kind) => !kind || runsOn.includes(kind))) return;
    for (const kind of kinds) {
      if (!kind || runsOn.includes(kind) || (kind !== 'powershell' && runsOn.join() !== 'powershell')) continue;
      const { diagnostic } = new WrongSession(
        task.action,
        runsOn,
        kind,
        run.project.plugins.catalogued.onWindows(task.action),
      );
      // An earlier task may set the variables that make a host one with Windows.
      findings.add({ ...diagnostic, span }, unless(kind !== 'powershell', reach));
    }
  }

  async #findSamples(): Promise<string[]> {
    const { run, outline } = this.checking;
    const hosts = await planPlay(run, outline.play).then(
      ({ hosts }) => hosts,
      () => [],
    );
    const samples = new Map<string | undefined, string>();
    for (const host of hosts) samples.set(await this.#kindOf(host, outline.play.lineage), host);
    return [...samples.values()];
  }

  /** Undefined when only the run can tell. */
  async #kindOf(name: string, lineage: Lineage): Promise<string | undefined> {
    const { run, outline } = this.checking;
    const scope = run.variables.scope({ host: run.inventory.host(name), play: outline.variables, lineage });
    const templar = run.project.templarWithoutLookups(scope);
    try {
      const keywords = { connection: keywordValue(lineage.keywords, 'connection', templar) };
      return await run.connections.sessionKind({ templar, keywords });
    } catch {
      return undefined;
    }
  }
}
