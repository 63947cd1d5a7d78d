import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import { ExitCode, FettleError, messageOf } from '../diagnostics/diagnostic.ts';
import { Block, SECTIONS, type Step } from '../playbook/block.ts';
import { BlockStep } from '../playbook/block-step.ts';
import type { Play } from '../playbook/play.ts';
import type { Playbook } from '../playbook/playbook.ts';
import type { Task } from '../playbook/task.ts';
import { fnmatch } from '../values/fnmatch.ts';
import { PlayHosts } from '../variables/play-hosts.ts';
import { PlayVariables } from '../variables/play-variables.ts';
import { splitIntoBatches } from './play/batches.ts';
import { checkBeforeRun } from './play/checks.ts';
import { planPlay } from './play/play-plan.ts';
import { askPrompts } from './play/prompts.ts';
import { TaskQueueManager } from './play/task-queue-manager.ts';
import type { Run } from './run/run.ts';
import type { RunResult } from './run/run-options.ts';

/** Runs playbooks play by play, and plays batch by batch. */
export class PlaybookExecutor {
  /** Until the task that --start-at-task names has been met. */
  #startAt: string | undefined;

  constructor(private readonly run: Run) {
    this.#startAt = run.options.startAtTask;
  }

  async execute(playbooks: readonly Playbook[], kind: { adHoc: boolean }): Promise<Omit<RunResult, 'results'>> {
    const { run } = this;
    const { project, stats, signal } = run;
    checkBeforeRun(run, playbooks, kind);
    await run.variables.loadCachedFacts({ flush: run.options.flushCache });
    for (const playbook of playbooks) {
      const { name, path = name } = playbook;
      project.emit({ type: 'playbook-start', path, name, checkMode: run.check });
      try {
        for (const play of playbook.plays) if ((await this.#play(play)) === 'stop') break;
      } catch (error) {
        if (!signal.aborted) throw error;
      }
      this.#writeRetryFile(playbook);
      const isLast = this.#exitCode() !== ExitCode.ok || playbook === playbooks.at(-1);
      project.emit({ type: 'stats', stats, exitCode: isLast ? this.#exitCode() : undefined, slice: run.options.slice });
      if (isLast) break;
    }
    if (this.#startAt !== undefined && !signal.aborted) {
      const hint = 'tasks inside include_tasks and include_role cannot be started at';
      project.report({
        severity: 'warning',
        code: 'start-not-found',
        summary: `no task is named "${this.#startAt}"`,
        hint,
      });
    }
    return { exitCode: this.#exitCode(), stats, roundTrips: run.connections.roundTrips };
  }

  #exitCode(): number {
    const { signal, unreachable, failed } = this.run;
    if (signal.aborted) return ExitCode.interrupted;
    return unreachable.size > 0 ? ExitCode.unreachable : failed.size > 0 ? ExitCode.hostFailed : ExitCode.ok;
  }

  async #play(play: Play): Promise<'stop' | undefined> {
    const { run } = this;
    const { project, variables, failed, unreachable } = run;
    const answers = await askPrompts(run, play);
    const planned = await planPlay(run, play, answers);
    const plan = { ...planned, ...run.journal?.enterPlay(play, planned) };
    if (plan.hosts.length === 0) {
      run.started?.notePlay(play, plan.pattern, answers, new PlayHosts([], [], []));
      project.emit({ type: 'play-start', play: plan.info, hosts: [] });
      project.emit({ type: 'no-hosts-matched' });
      return undefined;
    }
    const strategy = await project.plugins.require(
      'strategy',
      plan.info.strategy,
      play.lineage.keywords.strategy?.span,
    );
    const { body, gather } = this.#chooseTasks(play, plan.forceHandlers);
    const ended = new Set<string>();
    for (const batch of splitIntoBatches(plan.hosts, plan.serial, play.lineage.keywords.serial?.span)) {
      const gone = batch.filter((name) => !run.inventory.host(name));
      const hosts = new PlayHosts(plan.selected, batch, [...failed, ...unreachable, ...ended, ...gone]);
      const standing = hosts.activeInBatch;
      run.started?.notePlay(play, plan.pattern, answers, hosts);
      project.emit({ type: 'play-start', play: plan.info, hosts: standing });
      if (run.started) await run.started.released();
      const playVariables = new PlayVariables(variables, play.forBatch(plan.info.name), hosts, answers);
      const manager = new TaskQueueManager({ run, plan, variables: playVariables, hosts, body, gather, strategy });
      const ending = await manager.run();
      run.journal?.leavePlay(standing);
      for (const name of manager.endedHosts) ended.add(name);
      if (ending === 'playbook') return 'stop';
      // When a whole batch is lost, so is the rest of the playbook. Hosts lost in earlier plays do not count.
      if (standing.filter((name) => failed.has(name) || unreachable.has(name)).length === batch.length) return 'stop';
      if (ending === 'play') break;
    }
    return undefined;
  }

  #chooseTasks(play: Play, forceHandlers: boolean): { body: Block; gather: Task | undefined } {
    const { tags, project } = this.run;
    const isChosen = (task: Task) => task.isFlush || tags.includes(task.lineage.tags);
    const gatherTask = play.gatherTask(project.plugins.catalogued.serving('facts'));
    const gather = isChosen(gatherTask) ? gatherTask : undefined;
    const body = play.compile({ forceHandlers }).filter(isChosen);
    const wanted = this.#startAt;
    if (wanted === undefined) return { body, gather };
    const first = body.tasks(['steps', 'always']).find((task) => isNamed(task, wanted));
    if (!first) return { body: new Block([]), gather: undefined };
    this.#startAt = undefined;
    refuseStartInsideRounds(body, first);
    let reached = false;
    const isReached = (task: Task) => {
      reached ||= task === first;
      return reached;
    };
    return { body: body.filter(isReached), gather };
  }

  #writeRetryFile({ path }: Playbook): void {
    const { project, failed, unreachable } = this.run;
    const hosts = [...new Set([...failed, ...unreachable])].sort();
    if (!project.settings.retryFilesEnabled || path === undefined || hosts.length === 0) return;
    const file = join(project.settings.retryFilesSavePath ?? dirname(path), `${parse(path).name}.retry`);
    this.run.gate.pass({ kind: 'write', path: file });
    try {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, `${hosts.join('\n')}\n`);
      project.log(0, `\tto retry, use: --limit @${file}\n`);
    } catch (error) {
      project.report({ severity: 'warning', code: 'retry-file', summary: `cannot write ${file}: ${messageOf(error)}` });
    }
  }
}

function isNamed(task: Task, wanted: string): boolean {
  return [task.title(), task.writtenName].some(
    (name) => name !== undefined && (name === wanted || fnmatch(name, wanted)),
  );
}

/** It would not say in which round to start, and the later rounds would lack the tasks before it. */
function refuseStartInsideRounds(step: Step, first: Task): void {
  if (!(step instanceof Block)) return;
  if (!step.head) {
    for (const inner of SECTIONS.flatMap((section) => step[section])) refuseStartInsideRounds(inner, first);
    return;
  }
  const tasks = step.tasks();
  if (tasks.slice(0, Math.max(0, tasks.indexOf(first))).every((task) => task instanceof BlockStep)) return;
  const summary = `a run cannot start at "${first.title()}", in the middle of a repeated block`;
  const hint = "start at the block's name or its first task, or record runs with --journal and use --resume";
  throw new FettleError({ code: 'start-in-rounds', summary, span: first.span, hint }, ExitCode.badOptions);
}
