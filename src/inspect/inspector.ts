import { checkBeforeRun, missingModule, tasksOf } from '../executor/play/checks.ts';
import { planPlay } from '../executor/play/play-plan.ts';
import { type PlaybookSource, playbooksOf } from '../executor/run/playbook-sources.ts';
import type { Run } from '../executor/run/run.ts';
import { checkArguments } from '../library-arguments/check-arguments.ts';
import { writtenText } from '../playbook/fields.ts';
import type { Playbook } from '../playbook/playbook.ts';
import { explainIn, explainPlay, type HostExplanation, type PlayExplanation } from './explain.ts';
import { type Preflight, preflight } from './preflight/preflight.ts';

export interface TaskListing {
  readonly name: string;
  readonly tags: readonly string[];
}

export interface PlayListing {
  readonly name: string;
  readonly pattern: readonly string[];
  readonly tags: readonly string[];
  readonly hosts: readonly string[];
  /** Those that the tags choose, without what is in `rescue`, `always` or a dynamic include. */
  readonly tasks: readonly TaskListing[];
}

export interface PlaybookListing {
  readonly name: string;
  readonly plays: readonly PlayListing[];
}

/** Answers questions about a project. It connects to no host. */
export class Inspector {
  constructor(private readonly run: Run) {}

  hosts(pattern: string): string[] {
    checkArguments({ pattern });
    this.run.checkLimit(pattern);
    return this.run.select(pattern);
  }

  /** Loads the playbooks and all that they import. Unlike a run, it excuses no module that cannot be found. */
  async checkSyntax(sources: readonly PlaybookSource[]): Promise<Playbook[]> {
    checkArguments({ playbooks: sources });
    const playbooks = await playbooksOf(this.run, sources);
    for (const task of playbooks.flatMap(({ plays }) => plays).flatMap(tasksOf)) {
      const missing = missingModule(this.run, task);
      if (missing) throw missing;
    }
    checkBeforeRun(this.run, playbooks);
    return playbooks;
  }

  /** Every problem that can be found without a host. */
  async preflight(sources: readonly PlaybookSource[]): Promise<Preflight> {
    checkArguments({ playbooks: sources });
    return preflight(this.run, [sources].flat());
  }

  /** Where a variable gets its value, in each play and for each of its hosts. */
  async explain(sources: readonly PlaybookSource[], variable: string): Promise<PlayExplanation[]> {
    checkArguments({ playbooks: sources, variable });
    const { run } = this;
    const plays = (await playbooksOf(run, sources)).flatMap((playbook) => playbook.plays);
    run.checkLimit();
    const explanations: PlayExplanation[] = [];
    for (const play of plays) explanations.push(await explainPlay(run, play, variable));
    return explanations;
  }

  /** The same outside any play, where only the inventory and extra vars count. */
  async explainInInventory(pattern: string, variable: string): Promise<HostExplanation[]> {
    checkArguments({ pattern, variable });
    const { run } = this;
    await run.variables.enterFolder(run.variables.playFolder);
    const hosts = this.hosts(pattern).flatMap((name) => run.inventory.host(name) ?? []);
    return Promise.all(hosts.map((host) => explainIn(run, { host }, variable)));
  }

  async list(sources: readonly PlaybookSource[]): Promise<PlaybookListing[]> {
    checkArguments({ playbooks: sources });
    const { run } = this;
    const playbooks = await playbooksOf(run, sources);
    run.checkLimit();
    const listings: PlaybookListing[] = [];
    for (const { name, plays } of playbooks) {
      const listed: PlayListing[] = [];
      for (const play of plays) {
        const { info, pattern, hosts } = await planPlay(run, play);
        const chosen = play.compile({ forceHandlers: false }).tasks(['steps']);
        const tasks = chosen
          .filter((task) => !task.isFlush && !task.isQuiet && run.tags.includes(task.lineage.tags))
          .map((task) => ({
            name: task.name === undefined ? writtenText(task.invocation.action) : task.title(),
            tags: task.lineage.tags,
          }));
        listed.push({ name: info.name, pattern, tags: play.lineage.tags, hosts, tasks });
      }
      listings.push({ name, plays: listed });
    }
    return listings;
  }
}
